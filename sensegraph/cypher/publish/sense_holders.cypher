// Returns a part of the senses that have a vector, with its first values, which show whether it has changed.
MATCH (sense:Sense) WHERE id(sense) % $parts = $part
WITH sense, sense[$property] AS vector WHERE vector IS NOT NULL
MATCH (sense)-[:REFERS_TO]->(entity)
RETURN collect(entity.id) AS keys, collect(toFloatList(vector[..$first])) AS firsts
