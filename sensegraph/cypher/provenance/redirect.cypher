MATCH (page:Redirect) WHERE $source IN page.sources
RETURN page.title AS title
UNION ALL
MATCH (page:OutrankedPage {source: $source, redirect: true})
RETURN page.title AS title
