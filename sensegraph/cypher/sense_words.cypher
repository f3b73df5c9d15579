// The words nearest each sense of a phrase.
// :param {phrase: "mercury"}
WITH reduce(s = '', word IN split($phrase, ' ') | trim(s + ' ' + word)) AS typed
// Turkish pairs İ with i, and I with ı. An apostrophe may be straight or curly.
WITH [text IN [typed, replace(typed, 'İ', 'i'), replace(replace(typed, 'İ', 'i'), 'I', 'ı'),
               replace(typed, '’', "'"), replace(typed, "'", '’'), $phrase]
      WHERE EXISTS { (:Mention {text: toLower(text)}) } | toLower(text)][0] AS phrase

MATCH (:Mention {text: phrase})-[use:HAS_SENSE]->(sense:Sense)-[:REFERS_TO]->(entity)
WHERE sense.embedding IS NOT NULL AND entity.kind IS NULL
WITH use, sense ORDER BY use.count DESC, sense.name LIMIT 25
RETURN sense.name AS sense, use.share AS share, COLLECT {
  CALL db.index.vector.queryNodes('word_embedding', 100, sense.embedding) YIELD node
  RETURN node.text LIMIT 10
} AS words
