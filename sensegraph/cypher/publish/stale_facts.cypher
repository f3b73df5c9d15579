// The facts that need their relation's vector: all, or when $resumed those that do not have it yet.
MATCH ()-[fact:FACT]->()
WHERE NOT $resumed OR NOT EXISTS { (relation:Relation {id: fact.relation}) WHERE relation.embedding = fact.embedding }
WITH fact.relation AS relation, id(fact) / 50000 AS page, collect(elementId(fact)) AS facts
RETURN relation, facts ORDER BY page
