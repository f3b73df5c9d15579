// The node of each key that has one.
UNWIND $titles AS title
MATCH (entity:Entity {title: title})
RETURN 'wiki:' + title AS key, elementId(entity) AS node
UNION ALL
UNWIND $titles AS title
MATCH (:Redirect {title: title})-[:REDIRECTS_TO]->(entity)
RETURN 'wiki:' + title AS key, elementId(entity) AS node
UNION ALL
UNWIND $identifiers AS key
MATCH (:Identifier {value: key})-[:IDENTIFIES]->(entity)
RETURN key, elementId(entity) AS node
