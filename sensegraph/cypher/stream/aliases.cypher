// Returns the titles whose entity's id is not `wiki:` and that title, each with that id.
MATCH (entity:Entity) WHERE entity.mid IS NOT NULL AND entity.title IS NOT NULL
RETURN entity.title AS title, entity.id AS id
UNION ALL
MATCH (redirect:Redirect)-[:REDIRECTS_TO]->(entity)
RETURN redirect.title AS title, entity.id AS id
