MATCH (request:SensegraphPredictions) DELETE request
