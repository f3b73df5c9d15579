MATCH (sense:Sense)-[:REFERS_TO]->(entity) WHERE sense.embedding IS NOT NULL
WITH sense, entity ORDER BY COUNT { (entity)-[:LINKS_TO|FACT]-() } DESC, entity.id
RETURN entity.title, entity.id, sense.embedding
