// Returns how many neighbours two entities share, and the $most that have the fewest links and facts, since those say
// most. Each has the relations by which both entities lead to it.
MATCH (a:Entity {id: $a}), (b:Entity {id: $b})
CALL (a, b) {
  UNWIND [a, b] AS end
  MATCH (end)-[edge:LINKS_TO|FACT]-(other) WHERE NOT other IN [a, b] AND other.kind IS NULL
  WITH other, end, collect(CASE startNode(edge) WHEN end THEN '' ELSE '^' END + edge.relation) AS relations
  WITH other, collect(relations) AS ofEach WHERE size(ofEach) = 2
  WITH other, COLLECT { UNWIND ofEach[0] AS each WITH each WHERE each IN ofEach[1] RETURN each ORDER BY each } AS relations
  ORDER BY relations = [], COUNT { (other)-[:LINKS_TO|FACT]-() }, other.id
  RETURN collect(other {.id, .title, .mid, .name, relations: relations}) AS shared
}
RETURN EXISTS { (a)-[:LINKS_TO|FACT]-(b) } AS linked, size(shared) AS count, shared[..$most] AS shared
