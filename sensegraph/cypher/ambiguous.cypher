// The 25 most ambiguous phrases: those with the most senses, apart from bare numbers.
MATCH (mention:Mention) WHERE mention.senseCount > 1 AND mention.text =~ '.*\\p{L}.*'
WITH mention ORDER BY mention.senseCount DESC, mention.text LIMIT 200
WITH mention, COUNT { (mention)-[:HAS_SENSE]->()-[:REFERS_TO]->(entity WHERE entity.kind IS NULL) } AS senses
WHERE senses > 1  // A list or a disambiguation page is not a sense.
WITH mention, senses ORDER BY senses DESC, mention.text LIMIT 25
RETURN mention.text AS phrase, senses, mention.count AS anchors, COLLECT {
  MATCH (mention)-[use:HAS_SENSE]->(sense)-[:REFERS_TO]->(entity) WHERE entity.kind IS NULL
  RETURN sense.name + ' ' + use.share ORDER BY use.count DESC, sense.name LIMIT 3
} AS mostUsed
