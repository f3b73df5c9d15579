// Each row is [id, weight]. Returns the neighbours of those entities, each with the weights of its own added up, and
// with its number of links and facts.
UNWIND $rows AS row
MATCH (named:Entity {id: row[0]}) USING INDEX SEEK named:Entity(id)
CALL (named) { MATCH (named)-[:LINKS_TO|FACT]-(entity) RETURN DISTINCT entity }
WITH entity, sum(row[1]) AS weight
RETURN collect([entity.id, weight, COUNT { (entity)-[:LINKS_TO|FACT]-() }])
