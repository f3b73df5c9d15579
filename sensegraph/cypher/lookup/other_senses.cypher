// Each row is [name, id of the entity that it was taken for, its mentions, the name as a title]. For each name that has
// other senses, returns how much that entity and each of the others is used. A name that no anchor has as its text is
// a sense of the entities that have it as their name, or as their title before a qualifier.
UNWIND $rows AS row
MATCH (taken:Entity {id: row[1]}) USING INDEX SEEK taken:Entity(id)
WITH row, taken, COLLECT {
  UNWIND row[2] AS text
  MATCH (mention:Mention {text: text}) USING INDEX SEEK mention:Mention(text)
  MATCH (mention)-[use:HAS_SENSE]->()-[:REFERS_TO]->(entity) WHERE use.prior >= $share
  RETURN DISTINCT entity
} AS senses
CALL (row, senses) {
  UNWIND senses AS entity
  RETURN entity
  UNION
  WITH * WHERE senses = []
  MATCH (entity:Entity {name: row[3]}) USING INDEX SEEK entity:Entity(name)
  RETURN entity
  UNION
  WITH * WHERE senses = []
  MATCH (entity:Entity) USING INDEX SEEK entity:Entity(title) WHERE entity.title STARTS WITH row[3] + ' ('
  RETURN entity
}
WITH row[0] AS name, taken, entity WHERE entity <> taken AND entity.kind IS NULL
WITH name, taken, collect(entity) AS others
WITH name, [entity IN [taken] + others | {
  name: coalesce(entity.title, entity.id), edges: COUNT { (entity)-[:LINKS_TO|FACT]-() },
  anchors: reduce(sum = 0, n IN [()-[use:HAS_SENSE]->()-[:REFERS_TO]->(entity) | use.count] | sum + n)
}] AS uses
RETURN name, uses[0] AS own, uses[1..] AS others
