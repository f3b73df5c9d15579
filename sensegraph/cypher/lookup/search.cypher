// Searches the entities' names and titles. $search is in Lucene's syntax. Of many matches, the best connected are kept.
CALL db.index.fulltext.queryNodes('entity_search', $search, {limit: 2000}) YIELD node AS entity
WITH collect([entity, COUNT { (entity)-[:LINKS_TO|FACT]-() }]) AS found
UNWIND found[..100] + COLLECT { UNWIND found[100..] AS row RETURN row ORDER BY row[1] DESC, row[0].id LIMIT 50 } AS row
WITH row[0] AS entity, row[1] AS degree
RETURN entity {.id, .title, .mid, .name} AS entity, degree
