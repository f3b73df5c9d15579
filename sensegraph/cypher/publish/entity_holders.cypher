MATCH (entity:Entity) WHERE entity[$property] IS NOT NULL
RETURN entity.id, elementId(entity)
