// Deletes the sentences of these entities, and returns their claims.
UNWIND $nodes AS node
MATCH (entity)-[edge:SENTENCE]-() WHERE elementId(entity) = node
WITH DISTINCT edge
WITH edge, edge.text AS text, edge.pattern AS pattern, edge.embedding AS embedding, edge.claims AS claims
DELETE edge
RETURN text, pattern, collect(embedding)[0] AS embedding, collect(claims) AS claims
