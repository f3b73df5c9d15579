// Each row is [the entity's id, vector].
UNWIND $rows AS row
MATCH (sense)-[:REFERS_TO]->(entity:Entity {id: row[0]})
USING INDEX SEEK entity:Entity(id)
CALL db.create.setNodeVectorProperty(sense, $property, row[1])
