// Returns each group of two or more ids that one source's titles have made one entity, for these ids' entities.
UNWIND $values AS value
MATCH (given:Identifier {value: value})-[:IDENTIFIES]->(entity)
USING INDEX SEEK given:Identifier(value)
WITH DISTINCT entity
MATCH (identifier)-[:IDENTIFIES]->(entity)
WITH entity, identifier ORDER BY identifier.value
WITH entity, split(last(identifier.titles), '\t')[0] AS source, collect(identifier.value) AS ids
WHERE size(ids) > 1
RETURN entity.title AS title, ids
