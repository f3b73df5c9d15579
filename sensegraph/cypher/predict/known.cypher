// Returns an entity's first facts, as their head or else as their tail. An empty list or a null allows any.
MATCH (entity:Entity {id: $id}) USING INDEX SEEK entity:Entity(id)
CALL (entity) {
  MATCH (entity)-[fact:FACT]->(other) WHERE NOT $backward RETURN fact.relation AS relation, other.id AS other
  UNION ALL
  MATCH (entity)<-[fact:FACT]-(other) WHERE $backward RETURN fact.relation AS relation, other.id AS other
}
WITH relation, other WHERE (size($relations) = 0 OR relation IN $relations) AND other = coalesce($other, other)
RETURN relation, other ORDER BY relation, other LIMIT $k
