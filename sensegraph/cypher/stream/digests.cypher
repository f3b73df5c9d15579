// Returns each article's entity, title and digest, in order of title.
MATCH (article:Article) WHERE article.title IS NOT NULL
WITH article ORDER BY article.title
MATCH (article)-[:ABOUT]->(entity)
RETURN entity.id, article.title, article.digest
