MATCH (head:Entity) WHERE (head)-[:FACT]->()
CALL (head) {
  MATCH (head)-[fact:FACT]->(tail)
  RETURN collect(fact.relation) AS relations, collect(tail.id) AS tails
}
RETURN head.id, relations, tails
