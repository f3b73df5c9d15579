// The 50 likeliest facts that `predict --write` has stored, with their reasons.
MATCH (head:Entity)-[edge:PREDICTED]->(tail:Entity)
WHERE NOT EXISTS { (head)-[:FACT {relation: edge.relation}]->(tail) }
RETURN coalesce(head.title, head.name) AS head, edge.name AS relation, coalesce(tail.title, tail.name) AS tail,
       edge.score AS score, edge.reasons AS reasons
ORDER BY score DESC, head, relation, tail LIMIT 50
