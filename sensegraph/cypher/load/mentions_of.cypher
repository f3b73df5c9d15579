UNWIND $nodes AS node
MATCH (mention)-[:HAS_SENSE]->()-[:REFERS_TO]->(entity) WHERE elementId(entity) = node
RETURN collect(DISTINCT mention.text) AS texts
