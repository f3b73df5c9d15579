// Deletes senses that no mention uses, identifiers of which nothing is said, and then entities that nothing refers to.
UNWIND $nodes AS node
MATCH (entity) WHERE elementId(entity) = node
CALL (entity) {
  MATCH (sense)-[:REFERS_TO]->(entity) WHERE NOT (sense)<-[:HAS_SENSE]-()
  DETACH DELETE sense
}
CALL (entity) {
  WITH entity WHERE entity.title IS NULL AND COUNT { (entity)--() } = 1
  MATCH (identifier)-[:IDENTIFIES]->(entity) WHERE identifier.name IS NULL AND identifier.kind IS NULL
  DETACH DELETE identifier
}
WITH entity WHERE NOT (entity)--()
DELETE entity
