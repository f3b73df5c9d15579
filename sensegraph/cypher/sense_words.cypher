// The words nearest each sense of a phrase.
// :param {phrase: "mercury"}
// Turkish pairs İ with i, and I with ı. An apostrophe may be straight or curly.
WITH [text IN [$phrase, replace($phrase, 'İ', 'i'), replace(replace($phrase, 'İ', 'i'), 'I', 'ı'),
               replace($phrase, '’', "'"), replace($phrase, "'", '’')]
      WHERE EXISTS { (:Mention {text: toLower(text)}) } | toLower(text)][0] AS phrase
MATCH (:Mention {text: phrase})-[use:HAS_SENSE]->(sense:Sense)-[:REFERS_TO]->(entity)
WHERE sense.embedding IS NOT NULL AND entity.kind IS NULL
WITH use, sense ORDER BY use.count DESC, sense.name LIMIT 25
RETURN sense.name AS sense, use.share AS share, COLLECT {
  CALL db.index.vector.queryNodes('word_embedding', 100, sense.embedding) YIELD node
  RETURN node.text LIMIT 10
} AS words
