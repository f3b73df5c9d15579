// Each row is [the entity's id, vector].
UNWIND $rows AS row
MATCH (sense)-[:REFERS_TO]->(:Entity {id: row[0]})
CALL db.create.setNodeVectorProperty(sense, $property, row[1])
