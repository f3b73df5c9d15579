// Returns the entity to which most anchors with any of these texts lead, if that is a real thing.
UNWIND $texts AS text
MATCH (mention:Mention {text: text}) USING INDEX SEEK mention:Mention(text)
MATCH (mention)-[use:HAS_SENSE]->()-[:REFERS_TO]->(entity) WHERE entity.kind IS NULL
WITH entity, sum(use.count) AS anchors ORDER BY anchors DESC, entity.id LIMIT 1
RETURN entity {.id, .title, .mid, .name}
