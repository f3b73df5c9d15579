MATCH (entity:Entity) WHERE entity.factCount > 0 OR (entity)-[:SENTENCE]-()
RETURN entity.id AS id, entity.title, entity.mid, entity.name,
       COLLECT { MATCH (redirect)-[:REDIRECTS_TO]->(entity) RETURN redirect.title AS title ORDER BY title },
       COLLECT { MATCH (identifier)-[:IDENTIFIES]->(entity) RETURN identifier.value AS value ORDER BY value },
       entity.factCount, entity.kind
ORDER BY id
