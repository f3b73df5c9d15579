// Returns a page of the entities that have a vector, with its first values, which show whether it has changed.
MATCH (entity:Entity) USING INDEX SEEK entity:Entity(id) WHERE entity.id > $after
WITH entity.id AS key, entity[$property] AS vector WHERE vector IS NOT NULL
WITH key, vector ORDER BY key LIMIT $size
RETURN collect(key) AS keys, collect(toFloatList(vector[..$first])) AS firsts
