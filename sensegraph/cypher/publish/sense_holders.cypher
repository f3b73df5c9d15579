MATCH (sense:Sense) WHERE sense[$property] IS NOT NULL
MATCH (sense)-[:REFERS_TO]->(entity)
RETURN entity.id, elementId(sense)
