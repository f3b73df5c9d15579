UNWIND $articles AS row
MATCH (entity:Entity {title: row.title})
USING INDEX SEEK entity:Entity(title)
CREATE (article:Article)-[:ABOUT]->(entity)
SET article = row
