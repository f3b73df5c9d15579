// Notes with which names these documents' anchors were found.
UNWIND $titles AS title
MATCH (document:Article {title: title}) USING INDEX SEEK document:Article(title)
SET document.namesDigest = $digest
