MATCH (article:Article)-[:ABOUT]->(entity)
RETURN entity.id, article.title, article.digest
