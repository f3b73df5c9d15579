// The entities or words nearest a vector, in any indexed property, other than those in $without.
WITH $vector AS wanted
// An index misses fewer neighbours when it is asked for more.
CALL db.index.vector.queryNodes($index, $k + 200, wanted) YIELD node, score
WITH coalesce([(node)-[:REFERS_TO]->(entity) | entity][0], node) AS found,
     CASE $metric WHEN 'cosine' THEN 2 * score - 1 ELSE score END AS score
WITH found, coalesce(found.id, found.text) AS id, score
WHERE NOT id IN $without AND found.kind IS NULL  // No list, disambiguation page or mediator.
RETURN id, found.title AS title, found.mid AS mid, coalesce(found.name, id) AS name, score
ORDER BY score DESC, id LIMIT $k
