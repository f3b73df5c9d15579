MATCH (sense:Sense) WHERE sense[$property] IS NOT NULL
MATCH (sense)-[:REFERS_TO]->(entity)
RETURN collect([entity.id, elementId(sense)]) AS holders
