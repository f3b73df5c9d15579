// Each row is [head, relation, tail]. Returns the claims of each, in order.
UNWIND $facts AS row
RETURN COLLECT {
  MATCH (head) WHERE elementId(head) = row[0]
  MATCH (tail) WHERE elementId(tail) = row[2]
  MATCH (head)-[fact:FACT {relation: row[1]}]->(tail)
  UNWIND fact.claims AS claim
  RETURN claim
} AS claims
