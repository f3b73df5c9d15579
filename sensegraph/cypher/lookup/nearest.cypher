// The entities nearest the one with the id $name, in any indexed property of entities or of their senses.
MATCH (start:Entity {id: $name})
WITH start, CASE $label WHEN 'Sense' THEN [(sense)-[:REFERS_TO]->(start) | sense][0] ELSE start END AS holder
// An index misses fewer neighbours when it is asked for more.
CALL db.index.vector.queryNodes($index, $k + 200, holder[$property]) YIELD node, score
WITH start, coalesce([(node)-[:REFERS_TO]->(entity) | entity][0], node) AS entity,
     CASE $metric WHEN 'cosine' THEN 2 * score - 1 ELSE score END AS score
WHERE entity <> start AND entity.kind IS NULL  // No list, disambiguation page or mediator.
RETURN entity.id AS id, entity.title AS title, entity.mid AS mid, entity.name AS name, score
ORDER BY score DESC, id LIMIT $k
