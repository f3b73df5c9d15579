// Each row is [phrase, for each of its letters the forms that it may take]. Returns the phrases with which some name
// begins in any letter case. The index compares exactly, so it is followed a letter at a time.
// Each phrase comes with its spellings as a whole name, with or without a qualifier, the best connected entity's first.
// Each spelling comes with the lowest `alias_table.Origin` of the entities that have it.
UNWIND $rows AS row
WITH row[0] AS phrase, reduce(prefixes = [''], forms IN row[1] | COLLECT {
  UNWIND prefixes AS before UNWIND forms AS form
  WITH before + form AS prefix
  WHERE EXISTS { MATCH (entity:Entity) USING INDEX SEEK entity:Entity(name) WHERE entity.name STARTS WITH prefix }
  RETURN prefix
}) AS prefixes
WHERE size(prefixes) > 0
CALL (prefixes) {
  UNWIND prefixes AS spelling
  CALL (spelling) {
    MATCH (entity:Entity {name: spelling}) USING INDEX SEEK entity:Entity(name) WHERE entity.kind IS NULL
    RETURN entity LIMIT $most
    UNION ALL
    MATCH (entity:Entity) USING INDEX SEEK entity:Entity(title)
    WHERE entity.title STARTS WITH spelling + ' (' AND entity.kind IS NULL
    RETURN entity LIMIT 1
  }
  WITH spelling, min(CASE WHEN entity.title IS NOT NULL THEN 2 WHEN entity.mid IS NOT NULL THEN 1 ELSE 0 END) AS origin,
       max(COUNT { (entity)-[:LINKS_TO|FACT]-() }) AS degree
  ORDER BY degree DESC, spelling
  RETURN collect([spelling, origin]) AS spellings
}
RETURN collect([phrase, spellings])
