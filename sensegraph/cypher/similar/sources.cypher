// Returns each entity that has SIMILAR_TO edges in a space, with their number.
MATCH (entity:Entity)
WITH entity, COUNT { (entity)-[:SIMILAR_TO {space: $space}]->() } AS edges WHERE edges > 0
RETURN entity.id, edges
