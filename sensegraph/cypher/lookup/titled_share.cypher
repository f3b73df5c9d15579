// Returns the share of the entities that have a title.
RETURN toFloat(COUNT { MATCH (entity:Entity) WHERE entity.title IS NOT NULL }) / (COUNT { (:Entity) } + 1e-9)
