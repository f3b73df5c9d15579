// Copies each relation's vector onto its facts.
MATCH ()-[fact:FACT]->()
CALL (fact) {
  MATCH (relation:Relation {id: fact.relation})
  USING INDEX SEEK relation:Relation(id)
  SET fact.embedding = relation.embedding
} IN TRANSACTIONS OF 10000 ROWS
