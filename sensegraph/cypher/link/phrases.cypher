// The phrases that begin some mention. Each that is one itself comes with its counts of articles.
UNWIND $phrases AS phrase
CALL (phrase) {
  MATCH (mention:Mention) USING INDEX SEEK mention:Mention(text)
  WHERE mention.text STARTS WITH phrase
  WITH mention, mention.text AS text ORDER BY text LIMIT 1
  RETURN CASE text WHEN phrase THEN coalesce(mention.linkedIn + mention.foundIn, []) END AS counts
}
RETURN collect([phrase, counts])
