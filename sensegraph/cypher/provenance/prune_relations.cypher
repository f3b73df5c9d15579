// Deletes the relations that have no fact left.
CALL () { MATCH ()-[fact:FACT]->() WHERE fact.relation IS NOT NULL RETURN collect(DISTINCT fact.relation) AS used }
MATCH (relation:Relation) WHERE NOT relation.id IN used
DELETE relation
