MATCH (head:Entity) WHERE (id(head) % 1000003 * 2654435761 / 65536) % $ranks = $rank
  AND (head)-[:FACT]->()
CALL (head) {
  MATCH (head)-[fact:FACT]->(tail)
  RETURN collect(fact.relation) AS relations, collect(tail.id) AS tails
}
RETURN head.id, relations, tails
