UNWIND $pages AS row
OPTIONAL MATCH (article:Article {title: row.title})
OPTIONAL MATCH (redirect:Redirect {title: row.title})
WITH row, coalesce(article, redirect) AS page
SET page.sources = row.sources
