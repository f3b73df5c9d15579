// Returns one rank's share of the articles, in order of title.
MATCH (article:Article) WHERE article.title IS NOT NULL
  AND (id(article) % 1000003 * 2654435761 / 65536) % $ranks = $rank
WITH article ORDER BY article.title
MATCH (article)-[:ABOUT]->(entity)
RETURN entity.id, article.title, article.text, article.anchorStarts, article.anchorEnds, article.anchorTargets,
       coalesce(article.mentionLanguage, '')
