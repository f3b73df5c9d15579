// Replaces documents' MENTIONS edges. Each row is [title, digest, links], and each link is [entity id, start, end,
// score]. A document that has changed since it was read is left for later.
UNWIND $rows AS row
MATCH (document:Article {title: row[0]}) USING INDEX SEEK document:Article(title) WHERE document.digest = row[1]
SET document.linkedBy = $linker, document.linkedAt = $created
WITH document, row
CALL (document) { MATCH (document)-[old:MENTIONS]->(:Entity) DELETE old }
UNWIND row[2] AS link
MATCH (entity:Entity {id: link[0]}) USING INDEX SEEK entity:Entity(id)
CREATE (document)-[:MENTIONS {start: link[1], end: link[2], score: link[3]}]->(entity)
