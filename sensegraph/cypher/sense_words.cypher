// The words nearest each sense of a phrase.
// :param {phrase: "mercury"}
WITH toLower($phrase) AS phrase
MATCH (:Mention {text: phrase})-[use:HAS_SENSE]->(sense:Sense)-[:REFERS_TO]->(entity)
WHERE sense.embedding IS NOT NULL AND entity.kind IS NULL
WITH use, sense ORDER BY use.count DESC, sense.name LIMIT 25
RETURN sense.name AS sense, use.share AS share, COLLECT {
  CALL db.index.vector.queryNodes('word_embedding', 100, sense.embedding) YIELD node
  RETURN node.text LIMIT 10
} AS words
