// Returns the commonest `mentionLanguage` of the articles. A graph holds one language, so a few of them tell.
MATCH (article:Article)
WITH article LIMIT 200
WITH coalesce(article.mentionLanguage, '') AS language, count(*) AS articles
RETURN language ORDER BY articles DESC, language LIMIT 1
