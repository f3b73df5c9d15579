// The paths between two entities, as a picture: the shortest, of up to four facts or links.
// :param {a: "Microsoft", b: "Linux"}
UNWIND [$a, $b] AS name
CALL (name) {
  WITH reduce(s = '', word IN split(replace(replace(name, 'wiki:', ''), '_', ' '), ' ') | trim(s + ' ' + word)) AS typed, name
  WITH name, typed, [typed, toUpper(left(typed, 1)) + substring(typed, 1)] AS titles, COLLECT {
    CALL db.index.fulltext.queryNodes('entity_search', '"' + replace(replace(typed, '\\', ' '), '"', ' ') + ' "', {limit: 300})
    YIELD node WHERE toLower(typed) IN [toLower(node.title), toLower(node.name)]
    RETURN node ORDER BY COUNT { (node)-[:LINKS_TO|FACT]-() } DESC, node.id
  } AS inAnyCase
  RETURN [found IN [
    COLLECT { MATCH (e:Entity {id: name}) RETURN e },
    COLLECT { UNWIND [trim(name), '/' + replace(typed, '.', '/')] AS id MATCH (:Identifier {value: id})-[:IDENTIFIES]->(e) RETURN e LIMIT 1 },
    COLLECT { UNWIND titles AS title MATCH (e:Entity {title: title}) RETURN e LIMIT 1 },
    COLLECT { UNWIND titles AS title MATCH (:Redirect {title: title})-[:REDIRECTS_TO]->(e) RETURN e LIMIT 1 },
    COLLECT { MATCH (e:Entity {name: trim(name)}) RETURN e },
    inAnyCase,
    COLLECT { MATCH (mention:Mention)-[use:HAS_SENSE]->()-[:REFERS_TO]->(e)
              WHERE mention.text IN [toLower(typed), toLower(replace(typed, 'İ', 'i'))] AND e.kind IS NULL
              RETURN e ORDER BY use.count DESC, e.id LIMIT 1 },
    inAnyCase[..1]
  ] WHERE size(found) = 1][0][0] AS entity
}
WITH collect([entity]) AS ends
WITH ends[0][0] AS a, ends[1][0] AS b

WITH a, b WHERE a <> b
MATCH path = allShortestPaths((a)-[:FACT|LINKS_TO*..4]-(b))
WHERE all(node IN nodes(path) WHERE node = a OR node = b OR coalesce(node.kind, 'mediator') = 'mediator')  // No list page.
WITH path LIMIT 2000
// A path through hubs says least: one of them joins nearly any two entities.
WITH path, reduce(sum = 0, node IN nodes(path) | sum + COUNT { (node)-[:LINKS_TO|FACT]-() }) AS crowding
ORDER BY crowding, size([edge IN relationships(path) WHERE edge:LINKS_TO]), [node IN nodes(path) | node.id]
// Two entities are often joined by several edges, and that is one step.
WITH nodes(path) AS entities, collect(path)[0] AS path
WITH collect(path) AS paths
WITH paths[..toInteger(24 / coalesce(nullIf(length(paths[0]) - 1, 0), 1))] AS shown, size(paths) AS total
UNWIND shown AS path
RETURN path, size(shown) + ' of ' + total + CASE total WHEN 2000 THEN ' or more' ELSE '' END + ' paths' AS shown
