// Returns the articles with these titles, and their digests.
UNWIND $titles AS title
MATCH (article:Article {title: title}) USING INDEX SEEK article:Article(title)
RETURN article.digest, title, article.text, article.anchorStarts, article.anchorEnds, article.anchorTargets,
       coalesce(article.mentionLanguage, '')
