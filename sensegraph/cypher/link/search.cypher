// Each row is [phrase, a search in Lucene's syntax]. Of the $hits best matches among the entities' names and titles,
// returns the $most that have the most links and facts, each as [id, title or name, that number].
UNWIND $rows AS row
RETURN collect([row[0], COLLECT {
  CALL db.index.fulltext.queryNodes('entity_search', row[1], {limit: $hits}) YIELD node AS entity
  WITH entity, COUNT { (entity)-[:LINKS_TO|FACT]-() } AS degree WHERE entity.kind IS NULL
  WITH entity, degree ORDER BY degree DESC, entity.id LIMIT $most
  RETURN [entity.id, coalesce(entity.title, entity.name), degree]
}])
