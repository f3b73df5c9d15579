// Returns these articles. Their outlinks are read from the claims on their entities' edges.
// A lean graph's link without claims was written with its target's title.
UNWIND $titles AS title
MATCH (article:Article {title: title})-[:ABOUT]->(entity)
USING INDEX SEEK article:Article(title)
RETURN title, article.text, article.revision, article.kind, coalesce(article.mentionLanguage, ''), article.name, COLLECT {
  MATCH (entity)-[link:LINKS_TO|LINKS_TO_SELF]->(target)
  UNWIND coalesce([claim IN link.claims WHERE claim ENDS WITH '\tarticle' | split(claim, '\t')[2]],
                  ['wiki:' + target.title]) AS key
  RETURN key
}, article.anchorStarts, article.anchorEnds, article.anchorTargets
