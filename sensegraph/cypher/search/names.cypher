// Returns the entities whose names, or the phrases of whose anchors, best match $search, which is in Lucene's syntax.
CALL db.index.fulltext.queryNodes('entity_search', $search, {limit: $most}) YIELD node
RETURN node.id AS id
UNION
CALL db.index.fulltext.queryNodes('mention_search', $search, {limit: $most}) YIELD node
MATCH (node)-[use:HAS_SENSE]->()-[:REFERS_TO]->(entity) WHERE use.prior >= 0.2
RETURN entity.id AS id
