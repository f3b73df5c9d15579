// Returns the senses that have a vector, with its first values, which show whether it has changed.
MATCH (sense:Sense)
WITH sense, sense[$property] AS vector WHERE vector IS NOT NULL
MATCH (sense)-[:REFERS_TO]->(entity)
RETURN entity.id, elementId(sense), vector[..$first]
