// The paths between two entities, as a picture: the shortest, of up to four facts or links.
// :param {a: "Microsoft", b: "Linux"}
WITH [$a, $b] AS names
WITH [name IN names | [found IN [
  COLLECT { MATCH (e:Entity {id: name}) RETURN e },
  COLLECT { MATCH (e:Entity {title: name}) RETURN e },
  COLLECT { MATCH (:Redirect {title: name})-[:REDIRECTS_TO]->(e) RETURN e },
  COLLECT { MATCH (e:Entity {name: name}) RETURN e ORDER BY e.factCount DESC, e.id },
  COLLECT { MATCH (mention:Mention)-[use:HAS_SENSE]->()-[:REFERS_TO]->(e)
            WHERE mention.text IN [toLower(name), toLower(replace(name, 'İ', 'i'))]
            RETURN e ORDER BY use.count DESC, e.id }
] WHERE found <> []][0][0]] AS ends
WITH ends[0] AS a, ends[1] AS b WHERE a <> b
MATCH path = allShortestPaths((a)-[:FACT|LINKS_TO*..4]-(b))
WITH path LIMIT 2000
// A path through hubs says least: one of them joins nearly any two entities.
WITH path, reduce(sum = 0, node IN nodes(path) | sum + COUNT { (node)--() }) AS crowding
ORDER BY crowding, size([edge IN relationships(path) WHERE edge:LINKS_TO]), [node IN nodes(path) | node.id]
WITH collect(path) AS paths
WITH paths[..toInteger(24 / coalesce(nullIf(length(paths[0]) - 1, 0), 1))] AS shown, size(paths) AS total
UNWIND shown AS path
RETURN path, size(shown) + ' of ' + total + CASE total WHEN 2000 THEN ' or more' ELSE '' END + ' paths' AS shown
