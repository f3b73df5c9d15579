MATCH (request:SensegraphSimilar {space: $space}) DELETE request
