// Returns the shortest paths of up to four facts or links that pass through no list or disambiguation page. Those
// through the least connected entities come first, since a hub joins nearly any two. Of many, only $tried are compared.
MATCH (a:Entity {id: $a}), (b:Entity {id: $b})
MATCH path = allShortestPaths((a)-[:FACT|LINKS_TO*..4]-(b))
WHERE all(node IN nodes(path) WHERE node = a OR node = b OR coalesce(node.kind, 'mediator') = 'mediator')
WITH nodes(path) AS entities, relationships(path) AS edges LIMIT $tried
WITH [entity IN entities | entity.id] AS ids, [at IN range(0, size(edges) - 1) |
       CASE startNode(edges[at]) WHEN entities[at] THEN '' ELSE '^' END + coalesce(edges[at].relation, 'LINKS_TO')] AS relations,
     size([edge IN edges WHERE edge:LINKS_TO]) AS links, size([at IN range(0, size(edges) - 1) WHERE startNode(edges[at]) <> entities[at]]) AS backward,
     reduce(sum = 0, entity IN entities | sum + COUNT { (entity)-[:FACT|LINKS_TO]-() }) AS crowding
ORDER BY links, backward, relations
// Two entities often link to each other, and that is one step.
WITH ids, crowding, collect(relations)[0] AS relations
RETURN relations, ids ORDER BY crowding, ids LIMIT $most
