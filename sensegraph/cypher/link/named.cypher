// Returns the entities that have each spelling as their title, redirect or name.
UNWIND $spellings AS spelling
CALL (spelling) {
  MATCH (entity:Entity {title: spelling}) USING INDEX SEEK entity:Entity(title)
  RETURN entity
  UNION
  MATCH (redirect:Redirect {title: spelling})-[:REDIRECTS_TO]->(entity) USING INDEX SEEK redirect:Redirect(title)
  RETURN entity
  UNION
  MATCH (entity:Entity {name: spelling}) USING INDEX SEEK entity:Entity(name)
  RETURN entity ORDER BY entity.factCount DESC, entity.id LIMIT $most
}
WITH spelling, entity WHERE entity.kind IS NULL
WITH spelling, collect(entity.id) AS ids
RETURN collect([spelling, ids])
