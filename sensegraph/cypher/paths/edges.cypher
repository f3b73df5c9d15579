// Returns the facts of each entity, in both directions.
UNWIND $ids AS id
MATCH (entity:Entity {id: id})
USING INDEX SEEK entity:Entity(id)
CALL (entity) {
  MATCH (entity)-[fact:FACT]-(other) WHERE other <> entity
  RETURN collect(CASE startNode(fact) WHEN entity THEN '' ELSE '^' END + fact.relation) AS relations,
         collect(other.id) AS others
}
RETURN id, relations, others
