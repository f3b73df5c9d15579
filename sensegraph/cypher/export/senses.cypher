MATCH (sense:Sense)-[:REFERS_TO]->(entity) WHERE sense[$property] IS NOT NULL
WITH sense, entity ORDER BY COUNT { (entity)-[:LINKS_TO|FACT]-() } DESC, entity.id
RETURN entity.title, entity.id, sense[$property]
