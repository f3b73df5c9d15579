// Returns one id of each entity that has several.
MATCH (identifier:Identifier WHERE identifier.title IS NOT NULL)-[:IDENTIFIES]->(entity)
WHERE COUNT { (entity)<-[:IDENTIFIES]-() } > 1
WITH entity, min(identifier.value) AS value
RETURN value
