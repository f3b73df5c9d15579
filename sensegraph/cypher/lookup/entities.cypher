// Each row is [identifier, title as written, title as MediaWiki would store it, name].
// Returns the entities of the first of these that finds any.
UNWIND $rows AS row
WITH [found IN [
  COLLECT { MATCH (:Identifier {value: row[0]})-[:IDENTIFIES]->(entity) RETURN entity },
  COLLECT { MATCH (entity:Entity {title: row[1]}) RETURN entity },
  COLLECT { MATCH (:Redirect {title: row[1]})-[:REDIRECTS_TO]->(entity) RETURN entity },
  COLLECT { MATCH (entity:Entity {title: row[2]}) RETURN entity },
  COLLECT { MATCH (:Redirect {title: row[2]})-[:REDIRECTS_TO]->(entity) RETURN entity },
  COLLECT { MATCH (entity:Entity {name: row[3]}) RETURN entity ORDER BY entity.id }
] WHERE found <> []][0] AS found
RETURN [entity IN coalesce(found, []) | entity {.id, .title, .mid, .name}] AS entities
