// Returns the most linked entities whose title is each spelling with a qualifier, such as "Mercury (planet)".
UNWIND $spellings AS spelling
CALL (spelling) {
  UNWIND [' (', ', '] AS opening
  MATCH (entity:Entity) USING INDEX SEEK entity:Entity(title)
  WHERE entity.title STARTS WITH spelling + opening AND entity.kind IS NULL
  RETURN entity ORDER BY COUNT { (entity)-[:LINKS_TO|FACT]-() } DESC, entity.id LIMIT $most
}
WITH spelling, collect(entity.id) AS ids
RETURN collect([spelling, ids])
