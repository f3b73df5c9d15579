// The entities to show beside one entity, given by id, title, redirect or name. `vectors` may give, by the name of a
// space, a vector for an entity that has none.
// :param {name: "Microsoft", k: 10, vectors: {}}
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

WITH start, $vectors AS given WHERE start IS NOT NULL
WITH start, coalesce(start.embedding, given.links) AS links, start.factEmbedding AS facts,
     coalesce([(sense)-[:REFERS_TO]->(start) | sense.embedding][0], given.text) AS text
CALL (start, links, text, facts) {
  CALL (start, links, text, facts) {
    // Two steps away. Hubs are skipped: one of them joins nearly any two entities.
    MATCH (start)-[:LINKS_TO|FACT]-(between) WHERE COUNT { (between)-[:LINKS_TO|FACT]-() } <= 1000
    WITH DISTINCT between ORDER BY reverse(between.id) LIMIT 2000
    CALL (between) { MATCH (between)-[:LINKS_TO|FACT]-(entity) RETURN DISTINCT entity }
    RETURN entity, 1 AS shared
    UNION ALL
    MATCH (start)-[:LINKS_TO|FACT]-(entity)
    WITH DISTINCT entity ORDER BY COUNT { (entity)-[:LINKS_TO|FACT]-() } DESC, entity.id LIMIT 50
    RETURN entity, 0 AS shared
    UNION ALL
    WITH * WHERE links IS NOT NULL
    CALL db.index.vector.queryNodes('entity_embedding', $k + 150, links) YIELD node
    RETURN node AS entity, 0 AS shared
    UNION ALL
    WITH * WHERE text IS NOT NULL
    CALL db.index.vector.queryNodes('sense_embedding', $k + 150, text) YIELD node
    MATCH (node)-[:REFERS_TO]->(entity)
    RETURN entity, 0 AS shared
    UNION ALL
    WITH * WHERE facts IS NOT NULL
    CALL db.index.vector.queryNodes('entity_fact_embedding', $k + 150, facts) YIELD node
    RETURN node AS entity, 0 AS shared
  }
  WITH entity, min(shared) = 0 AS near, sum(shared) AS shared
  WITH entity, shared, near, COUNT { (entity)-[:LINKS_TO|FACT]-() } AS degree
  RETURN entity, shared, degree ORDER BY near DESC, shared DESC, degree DESC, entity LIMIT 5 * $k + 750
}
WITH * WHERE entity <> start AND entity.kind IS NULL  // No list, disambiguation page or mediator.
OPTIONAL MATCH (sense)-[:REFERS_TO]->(entity)
WITH start, entity, log(1 + shared) AS shared, log(1 + degree) AS degree,
     log(1 + COUNT { (start)-[:LINKS_TO|FACT]-() }) AS ownDegree,
     CASE WHEN size(links) = size(entity.embedding) THEN vector.similarity.cosine(links, entity.embedding) END AS byLinks,
     CASE WHEN size(text) = size(sense.embedding) THEN vector.similarity.cosine(text, sense.embedding) END AS byText,
     CASE WHEN size(facts) = size(entity.factEmbedding) THEN vector.similarity.cosine(facts, entity.factEmbedding) END AS byFacts
WITH *, [pair IN [[0.5, byLinks], [0.4, byText], [0.1, byFacts]] WHERE pair[1] IS NOT NULL] AS cosines
WITH *, reduce(sum = 0.0, pair IN cosines | sum + pair[0] * (2 * pair[1] - 1))
        / reduce(sum = 1e-9, pair IN cosines | sum + pair[0]) AS cosine
// A logistic regression, which benchmarks/related.py fits on held-out links.
WITH start, entity, degree, 1 / (1 + exp(-(-3.59 + 3.33 * cosine + 0.53 * shared + 0.08 * degree - 0.07 * ownDegree))) AS score
ORDER BY score DESC, entity.id LIMIT 2 * $k + 50
// Twins are probably one page and a redirect to it: their titles differ only in case, marks or a plural, or one has the
// other's title as its name. The better attested stands for both, unless both have articles or both have mids.
WITH start, collect({entity: entity, degree: degree, score: score}) AS rows
UNWIND [{entity: start, degree: 1000, score: 0}] + rows AS row
WITH start, row, row.entity AS entity
WITH start, row, EXISTS { ()-[:ABOUT]->(entity) } AS page, entity.mid IS NOT NULL AS mid, coalesce(COLLECT {
  MATCH (named:Entity {name: entity.title}) WHERE NOT named.title STARTS WITH entity.title RETURN named.title ORDER BY named.id
}[0], entity.title) AS title
WITH *, rtrim(reduce(s = toLower(title), mark IN [' ', '-', '–', '(', ')', ',', '.'] | replace(s, mark, '')), 's') AS spelling
ORDER BY row.entity = start DESC, page DESC, row.degree DESC, row.entity.id
WITH start, coalesce(spelling, elementId(row.entity)) AS spelling, collect(row {.*, page: page, mid: mid}) AS twins, max(row.score) AS best
UNWIND [twins[0]] + [twin IN twins[1..] WHERE (twin.page AND twins[0].page) OR (twin.mid AND twins[0].mid)] AS kept
WITH kept.entity AS entity, CASE kept WHEN twins[0] THEN best ELSE kept.score END AS score WHERE entity <> start
RETURN entity.id AS id, entity.title AS title, entity.mid AS mid, entity.name AS name, score
ORDER BY score DESC, id LIMIT $k
