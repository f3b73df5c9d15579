MATCH (entity:Entity) WHERE entity.factEmbedding IS NOT NULL
RETURN entity.id, entity.factEmbedding
