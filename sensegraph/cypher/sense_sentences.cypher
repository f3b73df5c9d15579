// Sentences in which the senses of a phrase are used: three each, for the eight most used.
// :param {phrase: "mercury"}
WITH reduce(s = '', word IN split($phrase, ' ') | trim(s + ' ' + word)) AS typed
// Turkish pairs İ with i, and I with ı. An apostrophe may be straight or curly.
WITH [text IN [typed, replace(typed, 'İ', 'i'), replace(replace(typed, 'İ', 'i'), 'I', 'ı'),
               replace(typed, '’', "'"), replace(typed, "'", '’'), $phrase]
      WHERE EXISTS { (:Mention {text: toLower(text)}) } | toLower(text)][0] AS phrase

MATCH (:Mention {text: phrase})-[use:HAS_SENSE]->(sense:Sense)-[:REFERS_TO]->(entity) WHERE entity.kind IS NULL
WITH phrase, use, sense, entity ORDER BY use.count DESC, sense.name LIMIT 8
CALL (phrase, use, entity) {
  // Only so many articles are read.
  MATCH (article:Article)-[:ABOUT]->()-[:LINKS_TO|LINKS_TO_SELF]->(entity)
  WITH article LIMIT 300
  WITH article, article.anchorTargets AS targets, coalesce(use.targets, [entity.title]) AS wanted
  WITH article, [at IN range(0, size(targets) - 1) WHERE targets[at] IN wanted][..3] AS places
  UNWIND places AS at
  WITH article, article.anchorStarts[at] AS start, article.anchorEnds[at] AS end
  WHERE end - start = size(phrase)
  WITH article, start, end ORDER BY start, article.title LIMIT 20
  WITH article, article.text AS text, start, end, CASE WHEN start > 200 THEN start - 200 ELSE 0 END AS from
  WITH article, substring(text, start, end - start) AS anchor, from,
       split(replace(substring(text, from, start - from), '. ', '.\n'), '\n') AS before,
       split(replace(substring(text, end, 200), '. ', '.\n'), '\n')[0] AS after
  // Anchors with other phrases lead to the sense too, and one may stand alone as an item of a list.
  WHERE toLower(replace(replace(anchor, 'İ', 'i'), 'I', 'i')) IN [phrase, replace(phrase, 'ı', 'i')]
    AND (size(split(before[-1] + after, ' ')) > 3 OR (before[-1] + after) =~ '.*[\\p{IsHan}\\p{IsThai}]{3}.*')
  RETURN article.title AS article,
         CASE WHEN size(before) = 1 AND from > 0 THEN '…' ELSE '' END + before[-1] + '«' + anchor + '»' +
         after + CASE size(after) WHEN 200 THEN '…' ELSE '' END AS sentence
  ORDER BY sentence ENDS WITH '.' DESC, abs(size(sentence) - 100), article LIMIT 3
}
RETURN sense.name AS sense, sentence, article
