// Returns what `predict --write` was asked for. `run` is the run that the edges fit, if they are whole.
MATCH (request:SensegraphPredictions)
RETURN request.questions, request.k, request.minScore, request.run ORDER BY request.digest
