// Deletes senses that no mention uses, and then entities that nothing refers to.
UNWIND $nodes AS node
MATCH (entity) WHERE elementId(entity) = node
CALL (entity) {
  MATCH (sense)-[:REFERS_TO]->(entity) WHERE NOT (sense)<-[:HAS_SENSE]-()
  DETACH DELETE sense
}
WITH entity WHERE NOT (entity)--()
DELETE entity
