// Returns a part of the entities that have a vector, with its first values, which show whether it has changed.
MATCH (entity:Entity) WHERE id(entity) % $parts = $part
WITH entity, entity[$property] AS vector WHERE vector IS NOT NULL
RETURN collect(entity.id) AS keys, collect(toFloatList(vector[..$first])) AS firsts
