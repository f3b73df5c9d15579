// Replaces the outranked versions of these titles. Each page is [title, source, is a redirect, JSON].
CALL () {
  UNWIND $titles AS title
  MATCH (page:OutrankedPage {title: title})
  USING INDEX SEEK page:OutrankedPage(title)
  DELETE page
}
UNWIND $pages AS row
CREATE (:OutrankedPage {title: row[0], source: row[1], redirect: row[2], json: row[3]})
