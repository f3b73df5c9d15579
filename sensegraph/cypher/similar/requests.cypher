// Returns the spaces for which SIMILAR_TO edges were asked. `run` is the run that the edges fit, if they are whole.
MATCH (request:SensegraphSimilar) RETURN request.space AS space, request.k AS k, request.run AS run ORDER BY space
