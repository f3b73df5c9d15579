MERGE (request:SensegraphSimilar {space: $space}) SET request.k = $k, request.run = $run
