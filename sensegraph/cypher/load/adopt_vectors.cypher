// Gives a merged entity the vectors that it lacks from its parts, until the next training. Each row is [from,
// to].
UNWIND $merges AS row
MATCH (old) WHERE elementId(old) = row[0]
MATCH (entity) WHERE elementId(entity) = row[1]
SET entity.embedding = coalesce(entity.embedding, old.embedding),
    entity.factEmbedding = coalesce(entity.factEmbedding, old.factEmbedding)
WITH old, entity
MATCH (oldSense)-[:REFERS_TO]->(old) WHERE oldSense.embedding IS NOT NULL
MERGE (sense:Sense)-[:REFERS_TO]->(entity)
SET sense.embedding = coalesce(sense.embedding, oldSense.embedding),
    sense.context = coalesce(sense.context, oldSense.context)
