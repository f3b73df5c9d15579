// Returns the properties that each entity and its sense have, and how much training data there is for it. The linked
// entities are counted only up to $most.
UNWIND $ids AS id
MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id)
OPTIONAL MATCH (sense:Sense)-[:REFERS_TO]->(entity)
RETURN id, keys(entity) AS Entity, coalesce(keys(sense), []) AS Sense,
       COUNT { MATCH (entity)-[:LINKS_TO]-(other) RETURN DISTINCT other LIMIT $most } AS `linked entities`,
       reduce(sum = 0, n IN [()-[use:HAS_SENSE]->(sense) | use.count] | sum + n) AS anchors,
       entity.factCount AS facts
