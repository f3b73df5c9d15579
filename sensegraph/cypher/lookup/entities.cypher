// Each row is [identifier, title as written, title as MediaWiki would store it, name].
// Returns the entities of the first of these that finds any.
UNWIND $rows AS row
CALL (row) {
  MATCH (identifier:Identifier {value: row[0]})-[:IDENTIFIES]->(entity)
  USING INDEX SEEK identifier:Identifier(value)
  RETURN 0 AS rank, entity
  UNION ALL
  UNWIND [1, 2] AS rank
  MATCH (entity:Entity {title: row[rank]})
  USING INDEX SEEK entity:Entity(title)
  RETURN rank, entity
  UNION ALL
  UNWIND [1, 2] AS rank
  MATCH (redirect:Redirect {title: row[rank]})-[:REDIRECTS_TO]->(entity)
  USING INDEX SEEK redirect:Redirect(title)
  RETURN rank, entity
  UNION ALL
  MATCH (entity:Entity {name: row[3]})
  USING INDEX SEEK entity:Entity(name)
  RETURN 3 AS rank, entity
}
WITH row[3] AS name, rank, entity ORDER BY entity.id
WITH name, rank, collect(DISTINCT entity {.id, .title, .mid, .name}) AS entities ORDER BY rank
RETURN name, collect(entities)[0] AS entities
