// Returns every key of these entities, with the title that it points to.
UNWIND $nodes AS node
MATCH (entity) WHERE elementId(entity) = node
RETURN node, coalesce('wiki:' + entity.title, entity.id) AS root, COUNT { (entity)-[:!SIMILAR_TO&!PREDICTED&!MENTIONS]-() } AS degree,
       [(redirect)-[:REDIRECTS_TO]->(entity) | ['wiki:' + redirect.title, 'wiki:' + redirect.target]] +
       [(identifier)-[:IDENTIFIES]->(entity) | [identifier.value, 'wiki:' + identifier.title]] AS pointers
