UNWIND $articles AS row
MATCH (entity:Entity {title: row.title})
USING INDEX SEEK entity:Entity(title)
CREATE (article:Article)-[:ABOUT]->(entity)
SET article = row
FOREACH (_ IN CASE row.kind WHEN 'document' THEN [1] END | SET article:Document)
