// Returns the entities' vectors, the best connected first. Sorting comes before the vectors are read.
MATCH (entity:Entity) WHERE entity[$property] IS NOT NULL
WITH entity ORDER BY COUNT { (entity)-[:LINKS_TO|FACT]-() } DESC, entity.id
RETURN entity.title, entity.id, entity[$property]
