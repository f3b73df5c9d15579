// Returns the entities that have a vector, with its first values, which show whether it has changed.
MATCH (entity:Entity)
WITH entity, entity[$property] AS vector WHERE vector IS NOT NULL
RETURN entity.id, elementId(entity), vector[..$first]
