// Returns the names of each entity, in order of id. One that only documents refer to is left out: its data has been
// removed, and it goes with their anchors.
MATCH (entity:Entity) USING INDEX entity:Entity(id)
WHERE entity.id > '' AND entity.kind IS NULL
WITH entity ORDER BY entity.id
WITH entity, COLLECT { MATCH (known)-[:IDENTIFIES]->(entity) RETURN known ORDER BY known.value } AS identifiers,
     COLLECT { MATCH (redirect)-[:REDIRECTS_TO]->(entity) RETURN redirect.title AS title ORDER BY title } AS redirects
WITH *, COLLECT { UNWIND identifiers AS known MATCH (alias)-[:ALIAS_OF]->(known) RETURN alias.name AS name ORDER BY name } AS aliases
WHERE entity.factCount + size(redirects) + size(aliases) > 0
   OR any(known IN identifiers WHERE coalesce(known.name, known.title, known.labels) IS NOT NULL)
   OR EXISTS { MATCH (entity)-[:LINKS_TO|ABOUT|SENTENCE|LINKS_TO_SELF]-(other) WHERE coalesce(other.kind, '') <> 'document' }
RETURN entity.id, entity.title, entity.name, [known IN identifiers WHERE known.name IS NOT NULL | known.name],
       redirects, aliases, [known IN identifiers | known.value], entity.factCount > 0
