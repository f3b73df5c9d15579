// Among these entities, deletes the senses that no mention uses, the identifiers that have no name or kind
// and are their entity's only edge, and then the entities that have nothing left. SIMILAR_TO and PREDICTED edges
// do not count. Returns whether any of those went with an entity.
UNWIND $nodes AS node
MATCH (entity) WHERE elementId(entity) = node
CALL (entity) {
  MATCH (sense)-[:REFERS_TO]->(entity) WHERE NOT (sense)<-[:HAS_SENSE]-()
  DETACH DELETE sense
}
CALL (entity) {
  WITH entity WHERE entity.title IS NULL AND COUNT { (entity)-[:!SIMILAR_TO&!PREDICTED]-() } = 1
  MATCH (identifier)-[:IDENTIFIES]->(entity) WHERE identifier.name IS NULL AND identifier.kind IS NULL
  DETACH DELETE identifier
}
WITH entity WHERE NOT EXISTS { (entity)-[:!SIMILAR_TO&!PREDICTED]-() }
WITH entity, EXISTS { (entity)--() } AS wasSimilar
DETACH DELETE entity
RETURN max(wasSimilar)
