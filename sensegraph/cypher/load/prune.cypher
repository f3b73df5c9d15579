// Among these entities, deletes the senses that no mention uses, the identifiers that have no name, kind, label or
// alias and are their entity's only edge, and then the entities that have nothing left. SIMILAR_TO, PREDICTED and
// MENTIONS edges do not count. Returns whether any of those went with an entity.
UNWIND $nodes AS node
MATCH (entity) WHERE elementId(entity) = node
CALL (entity) {
  MATCH (sense)-[:REFERS_TO]->(entity) WHERE NOT (sense)<-[:HAS_SENSE]-()
  DETACH DELETE sense
}
CALL (entity) {
  WITH entity WHERE entity.title IS NULL AND COUNT { (entity)-[:!SIMILAR_TO&!PREDICTED&!MENTIONS]-() } = 1
  MATCH (identifier)-[:IDENTIFIES]->(entity)
  WHERE identifier.name IS NULL AND identifier.kind IS NULL AND identifier.labels IS NULL
    AND NOT (identifier)<-[:ALIAS_OF]-()
  DETACH DELETE identifier
}
WITH entity WHERE NOT EXISTS { (entity)-[:!SIMILAR_TO&!PREDICTED&!MENTIONS]-() }
CALL (entity) {
  // The entity may have been merged into another, so its documents are to be linked again.
  MATCH (document)-[:MENTIONS]->(entity)
  REMOVE document.linkedBy
}
WITH entity, EXISTS { (entity)--() } AS wasSimilar
DETACH DELETE entity
RETURN max(wasSimilar)
