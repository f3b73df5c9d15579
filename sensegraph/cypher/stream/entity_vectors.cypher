UNWIND $ids AS id
MATCH (entity:Entity {id: id})
USING INDEX SEEK entity:Entity(id)
OPTIONAL MATCH (sense:Sense)-[:REFERS_TO]->(entity)
WITH id, CASE $space WHEN 'links' THEN entity.embedding WHEN 'text' THEN sense.embedding
                     ELSE entity.factEmbedding END AS vector
WHERE vector IS NOT NULL
RETURN id, vector
