UNWIND $nodes AS node
MATCH (entity) WHERE elementId(entity) = node
MERGE (sense:Sense)-[:REFERS_TO]->(entity) ON CREATE SET sense.name = coalesce(entity.title, entity.name)
RETURN collect([node, elementId(sense)]) AS senses
