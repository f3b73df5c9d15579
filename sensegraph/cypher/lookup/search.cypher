// Searches the entities' names and titles. $search is in Lucene's syntax.
CALL db.index.fulltext.queryNodes('entity_search', $search, {limit: 300}) YIELD node AS entity
RETURN entity {.id, .title, .mid, .name} AS entity, COUNT { (entity)--() } AS degree
