// Returns the node of each key that has one.
UNWIND $titles AS title
MATCH (entity:Entity {title: title})
USING INDEX SEEK entity:Entity(title)
RETURN 'wiki:' + title AS key, elementId(entity) AS node
UNION ALL
UNWIND $titles AS title
MATCH (redirect:Redirect {title: title})-[:REDIRECTS_TO]->(entity)
USING INDEX SEEK redirect:Redirect(title)
RETURN 'wiki:' + title AS key, elementId(entity) AS node
UNION ALL
UNWIND $identifiers AS key
MATCH (identifier:Identifier {value: key})-[:IDENTIFIES]->(entity)
USING INDEX SEEK identifier:Identifier(value)
RETURN key, elementId(entity) AS node
