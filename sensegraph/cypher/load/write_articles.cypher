UNWIND $articles AS row
MATCH (entity:Entity {title: row.title})
CREATE (article:Article)-[:ABOUT]->(entity)
SET article = row
