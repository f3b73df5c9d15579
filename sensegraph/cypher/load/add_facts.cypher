// Adds facts, and returns how many claims are new. Each relation has edges of [head, tail, claims].
UNWIND $relations AS group
MERGE (relation:Relation {id: group.id}) ON CREATE SET relation.name = group.name
WITH relation, group.edges AS edges, group.id AS id, group.name AS name
UNWIND edges AS row
CALL (relation, id, name, row) {
  MATCH (head) WHERE elementId(head) = row[0]
  MATCH (tail) WHERE elementId(tail) = row[1]
  MERGE (head)-[fact:FACT {relation: id}]->(tail)
    ON CREATE SET fact.name = name, fact.embedding = relation.embedding, fact.claims = []
  WITH fact, [claim IN row[2] WHERE NOT claim IN fact.claims] AS new WHERE new <> []
  SET fact.claims = COLLECT { UNWIND fact.claims + new AS claim RETURN claim ORDER BY claim }
  RETURN size(new) AS added
}
RETURN sum(added) AS added
