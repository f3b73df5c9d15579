// Each row is [id, vector].
UNWIND $rows AS row
MATCH (relation:Relation {id: row[0]})
USING INDEX SEEK relation:Relation(id)
CALL db.create.setNodeVectorProperty(relation, $property, row[1])
