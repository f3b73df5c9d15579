// The facts about an entity that `predict --write` has stored, with their reasons.
// :param {name: "Microsoft"}
WITH reduce(s = '', word IN split(replace(replace($name, 'wiki:', ''), '_', ' '), ' ') | trim(s + ' ' + word)) AS typed
WITH typed, [typed, toUpper(left(typed, 1)) + substring(typed, 1)] AS titles, COLLECT {
  CALL db.index.fulltext.queryNodes('entity_search', '"' + replace(replace(typed, '\\', ' '), '"', ' ') + ' "', {limit: 300})
  YIELD node WHERE toLower(typed) IN [toLower(node.title), toLower(node.name)]
  RETURN node ORDER BY COUNT { (node)-[:LINKS_TO|FACT]-() } DESC, node.id
} AS inAnyCase
WITH [found IN [
  COLLECT { MATCH (e:Entity {id: $name}) RETURN e },
  COLLECT { UNWIND [trim($name), '/' + replace(typed, '.', '/')] AS id MATCH (:Identifier {value: id})-[:IDENTIFIES]->(e) RETURN e LIMIT 1 },
  COLLECT { UNWIND titles AS title MATCH (e:Entity {title: title}) RETURN e LIMIT 1 },
  COLLECT { UNWIND titles AS title MATCH (:Redirect {title: title})-[:REDIRECTS_TO]->(e) RETURN e LIMIT 1 },
  COLLECT { MATCH (e:Entity {name: trim($name)}) RETURN e },
  inAnyCase,
  COLLECT { MATCH (mention:Mention)-[use:HAS_SENSE]->()-[:REFERS_TO]->(e)
            WHERE mention.text IN [toLower(typed), toLower(replace(typed, 'İ', 'i'))] AND e.kind IS NULL
            RETURN e ORDER BY use.count DESC, e.id LIMIT 1 },
  inAnyCase[..1]
] WHERE size(found) = 1][0][0] AS entity

MATCH (entity)-[edge:PREDICTED]-()
WITH edge, startNode(edge) AS head, endNode(edge) AS tail
WHERE NOT EXISTS { (head)-[:FACT {relation: edge.relation}]->(tail) }
RETURN coalesce(head.title, head.name) AS head, edge.name AS relation, coalesce(tail.title, tail.name) AS tail,
       edge.score AS score, edge.reasons AS reasons
ORDER BY score DESC, head, relation, tail LIMIT 25
