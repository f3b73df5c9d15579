// Returns one rank's share of the outlinks. A row per entity is many times faster than a row per edge.
MATCH (entity:Entity) WHERE (id(entity) % 1000003 * 2654435761 / 65536) % $ranks = $rank
  AND (entity)-[:LINKS_TO]->()
RETURN entity.id, [(entity)-[:LINKS_TO]->(target) | target.id] AS targets
