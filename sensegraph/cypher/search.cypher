// Search for phrases and entities, in any letter case and with a slip or two in each word.
// :param {text: "mercurey"}
WITH toLower(left($text, 100)) AS text
// Only letters and digits reach the index, so nothing typed is taken for its syntax.
WITH text, [word IN split(reduce(s = '', c IN split(text, '') | s + CASE WHEN c =~ '[\\p{L}\\p{M}\\p{N}]' THEN c ELSE ' ' END), ' ')
            WHERE word <> ''][..8] AS words
WHERE words <> []
UNWIND ['', '~1', '~2'] AS slips
WITH text, slips, reduce(s = '', word IN words | s + ' +' + word + CASE WHEN size(word) > 2 THEN slips ELSE '' END) AS search
UNWIND ['mention_search', 'entity_search'] AS index
CALL db.index.fulltext.queryNodes(index, search, {limit: 300}) YIELD node
WITH text, node, min(slips) AS slips
WITH node, coalesce(node.text, node.title, node.name) AS found, CASE slips WHEN '' THEN 0 WHEN '~1' THEN 1 ELSE 2 END AS slips,
     coalesce(node.count, COUNT { ()-[:LINKS_TO]->(node) } + node.factCount) AS uses, text
RETURN found, CASE WHEN node:Mention THEN 'phrase' ELSE 'entity' END AS kind, uses, CASE WHEN node:Mention THEN
       COUNT { (node)-[:HAS_SENSE]->()-[:REFERS_TO]->(entity WHERE entity.kind IS NULL) } END AS senses
ORDER BY toLower(found) = text DESC,
         2 * slips + sqrt(abs(size(split(found, ' (')[0]) - size(text))) - log(1 + uses) / 2, found
LIMIT 25
