// Returns those of the pairs of ids that a fact joins, in either direction.
UNWIND $pairs AS pair
MATCH (a:Entity {id: pair[0]}) USING INDEX SEEK a:Entity(id)
MATCH (b:Entity {id: pair[1]}) USING INDEX SEEK b:Entity(id)
WITH pair, a, b WHERE EXISTS { (a)-[:FACT]-(b) }
RETURN collect(pair)
