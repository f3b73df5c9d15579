// The facts that do not have their relation's vector, by its first values. A row for each head.
MATCH (head:Entity) WHERE head.factCount > 0
WITH COLLECT {
  MATCH (head)-[fact:FACT]->()
  MATCH (relation:Relation {id: fact.relation})
  WHERE coalesce(fact.embedding[..$first], []) <> coalesce(relation.embedding[..$first], [])
  RETURN [fact.relation, elementId(fact)]
} AS facts WHERE facts <> []
RETURN facts
