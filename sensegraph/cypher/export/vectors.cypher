// Returns the title, key, name and vector of each of these nodes that still has one. A sense has its entity's names.
UNWIND $nodes AS number
MATCH (node) WHERE id(node) = number AND $label IN labels(node)
WITH node[$property] AS vector,
     CASE $label WHEN 'Sense' THEN [(node)-[:REFERS_TO]->(entity) | entity][0] ELSE node END AS named
WHERE vector IS NOT NULL AND named IS NOT NULL
RETURN collect([named.title, coalesce(named.id, named.text), CASE WHEN named:Entity THEN named.name END, vector])
