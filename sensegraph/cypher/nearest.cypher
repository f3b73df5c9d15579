// The entities nearest one entity, given by id, title, redirect or name. `space` is links, text or facts.
// :param {name: "Microsoft", k: 10, space: "links"}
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
            RETURN e ORDER BY use.count DESC, e.id LIMIT 1 }
] WHERE size(found) = 1][0][0] AS start

WITH start, $space AS space
CALL (start, space) {  // An index misses fewer when asked for more.
  WITH * WHERE space = 'links' AND start.embedding IS NOT NULL
  CALL db.index.vector.queryNodes('entity_embedding', $k + 200, start.embedding) YIELD node, score
  RETURN node AS entity, 2 * score - 1 AS score
  UNION ALL
  MATCH (sense:Sense)-[:REFERS_TO]->(start) WHERE space = 'text' AND sense.embedding IS NOT NULL
  CALL db.index.vector.queryNodes('sense_embedding', $k + 200, sense.embedding) YIELD node, score
  MATCH (node)-[:REFERS_TO]->(entity)
  RETURN entity, 2 * score - 1 AS score
  UNION ALL
  WITH * WHERE space = 'facts' AND start.factEmbedding IS NOT NULL
  CALL db.index.vector.queryNodes('entity_fact_embedding', $k + 200, start.factEmbedding) YIELD node, score
  RETURN node AS entity, score
}
WITH entity, score WHERE entity <> start AND entity.kind IS NULL  // No list, disambiguation page or mediator.
RETURN entity.id AS id, entity.title AS title, entity.mid AS mid, entity.name AS name, score
ORDER BY score DESC, id LIMIT $k
