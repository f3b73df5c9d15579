// Deletes the relations that have no fact left.
CALL () { MATCH ()-[fact:FACT]->() RETURN collect(DISTINCT fact.relation) AS used }
MATCH (relation:Relation) WHERE NOT relation.id IN used
DELETE relation
