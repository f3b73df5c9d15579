// Returns two well-connected entities for the guide to ask about, other than the one with this title.
MATCH (entity:Entity) WHERE coalesce(entity.title <> $name, true)
WITH entity LIMIT 10000
RETURN coalesce(entity.title, entity.id) AS name ORDER BY COUNT { (entity)-[:LINKS_TO|FACT]-() } DESC, name LIMIT 2
