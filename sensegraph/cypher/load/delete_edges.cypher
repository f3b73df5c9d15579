// Deletes the links and facts of these entities, and returns their claims.
UNWIND $nodes AS node
MATCH (entity)-[edge:LINKS_TO|LINKS_TO_SELF|FACT]-() WHERE elementId(entity) = node
WITH DISTINCT edge
WITH edge, edge.relation AS relation, edge.claims AS claims
DELETE edge
RETURN relation, collect(claims) AS claims
