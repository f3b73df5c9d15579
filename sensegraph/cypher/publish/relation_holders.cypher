// Returns the relations that have a vector, with its first values, which show whether it has changed.
MATCH (relation:Relation)
WITH relation, relation[$property] AS vector WHERE vector IS NOT NULL
RETURN relation.id, elementId(relation), vector[..$first]
