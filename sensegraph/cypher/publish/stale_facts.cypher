// The facts whose vector does not begin as their relation's does in $firsts. A row for each head.
MATCH (head:Entity) WHERE head.factCount > 0
WITH [
  (head)-[fact:FACT]->() WHERE coalesce(fact.embedding[..$first], []) <> coalesce($firsts[fact.relation], [])
  | [fact.relation, elementId(fact)]
] AS facts WHERE facts <> []
RETURN facts
