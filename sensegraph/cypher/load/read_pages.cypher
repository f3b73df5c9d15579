UNWIND $titles AS title
MATCH (page:Article {title: title})
USING INDEX SEEK page:Article(title)
RETURN title, page.revision AS revision, false AS redirect, page.sources AS sources, page.digest AS content
UNION ALL
UNWIND $titles AS title
MATCH (page:Redirect {title: title})
USING INDEX SEEK page:Redirect(title)
RETURN title, page.revision AS revision, true AS redirect, page.sources AS sources, page.target AS content
