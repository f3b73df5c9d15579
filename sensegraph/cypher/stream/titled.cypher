// Returns these articles with their digests. Their outlinks are read from the claims on their entities' edges.
UNWIND $titles AS title
MATCH (article:Article {title: title})-[:ABOUT]->(entity)
USING INDEX SEEK article:Article(title)
RETURN article.digest, title, article.text, coalesce(article.mentionLanguage, ''), COLLECT {
  MATCH (entity)-[link:LINKS_TO|LINKS_TO_SELF]->()
  UNWIND [claim IN link.claims WHERE claim ENDS WITH '\tarticle'] AS claim
  RETURN split(claim, '\t')[2]
}, article.anchorStarts, article.anchorEnds, article.anchorTargets
