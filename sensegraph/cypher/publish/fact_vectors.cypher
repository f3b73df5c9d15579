// Each row is [relation, its facts]. An element id may since have gone to another edge.
UNWIND $rows AS row
MATCH (relation:Relation {id: row[0]})
USING INDEX SEEK relation:Relation(id)
WITH row[0] AS id, relation.embedding AS vector, row[1] AS facts
UNWIND facts AS edge
MATCH ()-[fact]->() WHERE elementId(fact) = edge AND fact.relation = id
SET fact.embedding = vector
