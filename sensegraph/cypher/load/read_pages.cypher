UNWIND $titles AS title
MATCH (page:Article {title: title})
RETURN title, page.revision AS revision, false AS redirect, page.sources AS sources, page.digest AS content
UNION ALL
UNWIND $titles AS title
MATCH (page:Redirect {title: title})
RETURN title, page.revision AS revision, true AS redirect, page.sources AS sources, page.target AS content
