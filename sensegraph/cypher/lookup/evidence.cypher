// Returns the properties that an entity and its sense have, and how much training data there is for it.
MATCH (entity:Entity {id: $id})
USING INDEX SEEK entity:Entity(id)
OPTIONAL MATCH (sense:Sense)-[:REFERS_TO]->(entity)
RETURN keys(entity) AS Entity, coalesce(keys(sense), []) AS Sense,
       COUNT { MATCH (entity)-[:LINKS_TO]-(other) RETURN DISTINCT other } AS `linked entities`,
       reduce(sum = 0, n IN [()-[use:HAS_SENSE]->(sense) | use.count] | sum + n) AS anchors,
       entity.factCount AS facts
