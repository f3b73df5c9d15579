// An entity's neighbourhood, as a picture: the 25 that are most like it, best attested and joined to it most often.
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

MATCH path = (entity)-[edge:FACT|LINKS_TO]-(other) WHERE other <> entity AND coalesce(other.kind, 'mediator') = 'mediator'
WITH entity, other, path ORDER BY type(edge)
WITH entity, other, collect(path) AS paths
WITH other, paths, entity.embedding AS own, other.embedding AS its
WITH paths[0] AS path, other,
     log(size(paths)) / 2 + log(COUNT { (other)-[:FACT|LINKS_TO]-() }) / 2
     + CASE WHEN size(own) = size(its) THEN 12 * vector.similarity.cosine(own, its) ELSE 7 END AS strength
ORDER BY strength DESC, other.id
WITH collect(path) AS paths
UNWIND paths[..25] AS path
RETURN path, size(paths[..25]) + ' of ' + size(paths) + ' neighbours' AS shown
