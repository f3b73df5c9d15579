// What a phrase can mean, as a table: most used first.
// :param {phrase: "mercury"}
WITH reduce(s = '', word IN split($phrase, ' ') | trim(s + ' ' + word)) AS typed
// Turkish pairs İ with i, and I with ı. An apostrophe may be straight or curly.
WITH [text IN [typed, replace(typed, 'İ', 'i'), replace(replace(typed, 'İ', 'i'), 'I', 'ı'),
               replace(typed, '’', "'"), replace(typed, "'", '’'), $phrase]
      WHERE EXISTS { (:Mention {text: toLower(text)}) } | toLower(text)][0] AS phrase

MATCH (:Mention {text: phrase})-[use:HAS_SENSE]->(:Sense)-[:REFERS_TO]->(entity:Entity) WHERE entity.kind IS NULL
// Titles that differ only in case, marks or a plural are probably one page and a redirect to it.
WITH use, entity, EXISTS { ()-[:ABOUT]->(entity) } AS page,
     rtrim(reduce(s = toLower(entity.title), mark IN [' ', '-', '–', '(', ')', ',', '.'] | replace(s, mark, '')), 's') AS spelling
ORDER BY page DESC, use.count DESC, entity.id
WITH coalesce(spelling, entity.id) AS spelling, collect({use: use, entity: entity, page: page}) AS alike
UNWIND alike AS sense
WITH sense.use AS use, sense.entity AS entity, sense.page AS page, alike[0].entity AS first
RETURN entity.title AS title, use.count AS anchors, use.prior AS prior,
       CASE WHEN entity <> first AND NOT page THEN 'Perhaps the same as ' + first.title +
         '. Load the dump, or a table of redirects with `load redirects`, to merge them.' END AS note,
       entity.id AS id, entity.mid AS mid, entity.name AS name
ORDER BY anchors DESC, id
