// What a phrase can mean, as a picture: its 25 most used senses, each with its share.
// :param {phrase: "mercury"}
WITH reduce(s = '', word IN split($phrase, ' ') | trim(s + ' ' + word)) AS typed
// Turkish pairs İ with i, and I with ı. An apostrophe may be straight or curly.
WITH [text IN [typed, replace(typed, 'İ', 'i'), replace(replace(typed, 'İ', 'i'), 'I', 'ı'),
               replace(typed, '’', "'"), replace(typed, "'", '’'), $phrase]
      WHERE EXISTS { (:Mention {text: toLower(text)}) } | toLower(text)][0] AS phrase

MATCH path = (:Mention {text: phrase})-[use:HAS_SENSE]->(sense:Sense)
MATCH (sense)-[:REFERS_TO]->(entity) WHERE entity.kind IS NULL
WITH path ORDER BY use.count DESC, sense.name
WITH collect(path) AS paths
UNWIND paths[..25] AS path
RETURN path, size(paths[..25]) + ' of ' + size(paths) + ' senses' AS shown
