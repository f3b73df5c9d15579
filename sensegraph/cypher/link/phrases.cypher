// Returns the phrases that are a prefix of some mention. A phrase that is itself a mention comes with the
// counts of the articles that link it and that contain it. The others come with null.
UNWIND $phrases AS phrase
CALL (phrase) {
  MATCH (mention:Mention) USING INDEX SEEK mention:Mention(text)
  WHERE mention.text STARTS WITH phrase
  WITH mention, mention.text AS text ORDER BY text LIMIT 1
  RETURN CASE text WHEN phrase THEN coalesce(mention.linkedIn + mention.foundIn, []) END AS counts
}
RETURN collect([phrase, counts])
