// Notes that some SIMILAR_TO edges are gone, so that the next job writes them again.
MATCH (request:SensegraphSimilar) REMOVE request.run
