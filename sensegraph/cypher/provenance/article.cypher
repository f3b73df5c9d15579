MATCH (page:Article) WHERE $source IN page.sources
RETURN page.title AS title
UNION ALL
MATCH (page:OutrankedPage {source: $source, redirect: false})
RETURN page.title AS title
