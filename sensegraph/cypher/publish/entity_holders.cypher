MATCH (entity:Entity) WHERE entity[$property] IS NOT NULL
RETURN collect([entity.id, elementId(entity)]) AS holders
