// Sets articles' empty texts and lists after an import, since the importer stores nothing for them.
MATCH (article:Article) WHERE article.anchorStarts IS NULL
CALL (article) {
  SET article.text = coalesce(article.text, ''), article.anchorStarts = [], article.anchorEnds = [], article.anchorTargets = []
} IN TRANSACTIONS OF 10000 ROWS
