MATCH (relation:Relation)
WITH relation, relation[$property] AS vector WHERE vector IS NOT NULL
RETURN relation.id, elementId(relation), vector[..$first]
