// Returns the ids of the entities with which each of these shares a fact, or the first $most of them.
UNWIND $ids AS id
MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id)
RETURN id, COLLECT { MATCH (entity)-[:FACT]-(other) RETURN DISTINCT other.id AS key ORDER BY key LIMIT $most }
