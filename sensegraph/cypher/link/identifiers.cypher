// Each row is [phrase, for each of its letters the forms that it may take]. Returns the phrases with which some id begins
// in any letter case, and the entities whose whole id they are. The index is followed as in `spellings.cypher`.
UNWIND $rows AS row
WITH row[0] AS phrase, reduce(prefixes = [''], forms IN row[1] | COLLECT {
  UNWIND prefixes AS before UNWIND forms AS form
  WITH before + form AS prefix
  WHERE EXISTS { MATCH (known:Identifier) USING INDEX SEEK known:Identifier(value) WHERE known.value STARTS WITH prefix }
  RETURN prefix
}) AS prefixes
WHERE size(prefixes) > 0
RETURN collect([phrase, COLLECT {
  UNWIND prefixes AS value
  MATCH (known:Identifier {value: value})-[:IDENTIFIES]->(entity) USING INDEX SEEK known:Identifier(value)
  WHERE entity.kind IS NULL
  RETURN DISTINCT entity.id AS id ORDER BY id
}])
