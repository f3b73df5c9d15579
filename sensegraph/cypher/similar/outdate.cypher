// Notes that some SIMILAR_TO or PREDICTED edges are gone, so that the next job writes them again.
MATCH (request:SensegraphSimilar|SensegraphPredictions) REMOVE request.run
