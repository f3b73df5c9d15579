// Returns a page of the senses that have a vector, with its first values, which show whether it has changed.
MATCH (entity:Entity) USING INDEX SEEK entity:Entity(id) WHERE entity.id > $after
WITH entity, entity.id AS key ORDER BY key
MATCH (sense)-[:REFERS_TO]->(entity)
WITH key, sense[$property] AS vector WHERE vector IS NOT NULL
WITH key, vector ORDER BY key LIMIT $size
RETURN collect(key) AS keys, collect(toFloatList(vector[..$first])) AS firsts
