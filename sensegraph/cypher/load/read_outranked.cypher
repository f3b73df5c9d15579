UNWIND $titles AS title
MATCH (page:OutrankedPage {title: title})
USING INDEX SEEK page:OutrankedPage(title)
RETURN page.source, page.json
