// Returns the entities that have facts or sentences. The index gives their order, so nothing is sorted in the heap.
MATCH (entity:Entity) USING INDEX entity:Entity(id)
WHERE entity.id > '' AND entity.factCount + COUNT { (entity)-[:SENTENCE]-() } > 0  // For an OR, the planner may sort.
WITH entity ORDER BY entity.id
RETURN entity.id AS id, entity.title, entity.mid, entity.name,
       COLLECT { MATCH (redirect)-[:REDIRECTS_TO]->(entity) RETURN redirect.title AS title ORDER BY title } +
         COLLECT { MATCH (alias)-[:ALIAS_OF]->()-[:IDENTIFIES]->(entity) RETURN alias.name AS name ORDER BY name },
       COLLECT { MATCH (identifier)-[:IDENTIFIES]->(entity) RETURN identifier.value AS value ORDER BY value },
       entity.factCount, entity.kind
