// For each [mention, spellings] that is a phrase, or a title or name, returns the entity that it most likely means,
// how sure that is, and the entity's number of links and facts.
UNWIND range(0, size($phrases) - 1) AS at
CALL (at) {
  MATCH (mention:Mention {text: $phrases[at][0]}) USING INDEX SEEK mention:Mention(text)
  MATCH (mention)-[use:HAS_SENSE]->()-[:REFERS_TO]->(entity) WHERE entity.kind IS NULL
  RETURN entity, use.prior * sqrt(coalesce(mention.linkProbability, 0.3)) AS chance ORDER BY use.count DESC, entity.id LIMIT 1
  UNION ALL
  UNWIND $phrases[at][1] AS written
  WITH written WHERE NOT EXISTS { (:Mention {text: $phrases[at][0]}) }
  UNWIND COLLECT { MATCH (e:Entity {title: written}) RETURN e } + COLLECT { MATCH (e:Entity {name: written}) RETURN e } AS entity
  WITH entity WHERE entity.kind IS NULL
  RETURN entity, 0.3 AS chance ORDER BY COUNT { (entity)-[:LINKS_TO|FACT]-() } DESC, entity.id LIMIT 1
}
RETURN at, entity.id AS id, chance, COUNT { (entity)-[:LINKS_TO|FACT]-() } AS degree
