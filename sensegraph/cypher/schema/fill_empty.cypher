// The importer stores nothing for an empty text or list.
MATCH (article:Article) WHERE article.anchorStarts IS NULL
CALL (article) {
  SET article.text = coalesce(article.text, ''), article.anchorStarts = [], article.anchorEnds = [], article.anchorTargets = []
} IN TRANSACTIONS OF 10000 ROWS
