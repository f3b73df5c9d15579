// The 50 stored facts that look least likely, as `check` lists them.
MATCH (run:Run {status: 'live'}), (doubt:UnlikelyFact {run: run.id})
MATCH (head:Entity {id: doubt.head}), (tail:Entity {id: doubt.tail}), (relation:Relation {id: doubt.relation})
WHERE EXISTS { (head)-[:FACT {relation: doubt.relation}]->(tail) }
WITH doubt, head, relation, tail ORDER BY doubt.rank LIMIT 50
RETURN coalesce(head.title, head.name) AS head, relation.name AS relation, coalesce(tail.title, tail.name) AS tail,
       doubt.score AS score
