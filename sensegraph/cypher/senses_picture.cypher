// What a phrase can mean, as a picture: its 25 most used senses, each with its share.
// :param {phrase: "mercury"}
// Turkish pairs İ with i, and I with ı. An apostrophe may be straight or curly.
WITH [text IN [$phrase, replace($phrase, 'İ', 'i'), replace(replace($phrase, 'İ', 'i'), 'I', 'ı'),
               replace($phrase, '’', "'"), replace($phrase, "'", '’')]
      WHERE EXISTS { (:Mention {text: toLower(text)}) } | toLower(text)][0] AS phrase
MATCH path = (mention:Mention {text: phrase})-[use:HAS_SENSE]->(sense:Sense)
MATCH (sense)-[:REFERS_TO]->(entity) WHERE entity.kind IS NULL
WITH mention, path ORDER BY use.count DESC, sense.name LIMIT 25
WITH mention, collect(path) AS paths
UNWIND paths AS path
RETURN path, size(paths) + ' of ' + mention.senseCount + ' senses' AS shown
