// Returns a page of the relations that have a vector, with its first values, which show whether it has changed.
MATCH (relation:Relation) USING INDEX SEEK relation:Relation(id) WHERE relation.id > $after
WITH relation.id AS key, relation[$property] AS vector WHERE vector IS NOT NULL
WITH key, vector ORDER BY key LIMIT $size
RETURN collect(key) AS keys, collect(toFloatList(vector[..$first])) AS firsts
