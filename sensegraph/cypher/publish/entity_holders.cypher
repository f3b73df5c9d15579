MATCH (entity:Entity)
WITH entity, entity[$property] AS vector WHERE vector IS NOT NULL
RETURN entity.id, elementId(entity), vector[..$first]
