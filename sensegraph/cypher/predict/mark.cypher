MATCH (request:SensegraphPredictions) SET request.run = $run
