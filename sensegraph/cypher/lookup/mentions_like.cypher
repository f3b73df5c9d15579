// Searches the mentions' texts. $search is in Lucene's syntax.
CALL db.index.fulltext.queryNodes('mention_search', $search, {limit: 300}) YIELD node AS mention
RETURN mention.text AS text, mention.count AS anchors
