MERGE (request:SensegraphPredictions {digest: $digest})
SET request.questions = $questions, request.k = $k, request.minScore = $min_score, request.run = null
