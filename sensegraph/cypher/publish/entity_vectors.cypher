// Each row is [id, vector].
UNWIND $rows AS row
MATCH (entity:Entity {id: row[0]})
USING INDEX SEEK entity:Entity(id)
CALL db.create.setNodeVectorProperty(entity, $property, row[1])
