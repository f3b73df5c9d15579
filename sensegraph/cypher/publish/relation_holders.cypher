// Returns a part of the relations that have a vector, with its first values, which show whether it has changed.
MATCH (relation:Relation) WHERE id(relation) % $parts = $part
WITH relation, relation[$property] AS vector WHERE vector IS NOT NULL
RETURN collect(relation.id) AS keys, collect(toFloatList(vector[..$first])) AS firsts
