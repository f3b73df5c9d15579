// Returns the facts whose vector is outdated, in a row for each head.
// $firsts holds the first values of each relation's vector, to compare with.
MATCH (head:Entity) WHERE head.factCount > 0
WITH [
  (head)-[fact:FACT]->() WHERE coalesce(fact.embedding[..$first], []) <> coalesce($firsts[fact.relation], [])
  | [fact.relation, elementId(fact)]
] AS facts WHERE facts <> []
RETURN facts
