// A row per entity is many times faster than a row per edge.
MATCH (entity:Entity) WHERE (entity)-[:LINKS_TO]->()
RETURN entity.id, [(entity)-[:LINKS_TO]->(target) | target.id] AS targets
