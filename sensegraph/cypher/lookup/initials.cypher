// Returns the two best connected entities whose titles start with $first and match the regular expression $pattern.
MATCH (entity:Entity) USING INDEX SEEK entity:Entity(title)
WHERE entity.title STARTS WITH $first AND entity.title =~ $pattern AND entity.kind IS NULL
RETURN entity {.id, .title, .mid, .name} AS entity, COUNT { (entity)-[:LINKS_TO|FACT]-() } AS degree
ORDER BY degree DESC, entity.id LIMIT 2
