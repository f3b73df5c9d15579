UNWIND $pages AS row
OPTIONAL MATCH (article:Article {title: row.title})
USING INDEX SEEK article:Article(title)
OPTIONAL MATCH (redirect:Redirect {title: row.title})
USING INDEX SEEK redirect:Redirect(title)
WITH row, coalesce(article, redirect) AS page
SET page.sources = row.sources
