// Returns the shortest paths of each pair of ids. Hubs are skipped: one of them joins nearly any two
// entities.
UNWIND $pairs AS pair
CALL (pair) {
  MATCH (a:Entity {id: pair[0]}) USING INDEX SEEK a:Entity(id)
  MATCH (b:Entity {id: pair[1]}) USING INDEX SEEK b:Entity(id)
  WITH a, b WHERE a <> b AND a.factCount > 0 AND b.factCount > 0
  MATCH path = ALL SHORTEST (a)-[:FACT]-()((between WHERE between.factCount <= $hub)-[:FACT]-()){0,3}(b)
  WITH nodes(path) AS entities, relationships(path) AS facts
  WITH [entity IN entities | entity.id] AS ids,
       [at IN range(0, size(facts) - 1) |
         CASE startNode(facts[at]) WHEN entities[at] THEN '' ELSE '^' END + facts[at].relation] AS relations,
       reduce(sum = 0, entity IN entities | sum + entity.factCount) AS crowding
  ORDER BY crowding, relations, ids LIMIT $most
  RETURN collect([relations, ids]) AS paths
}
WITH pair, paths WHERE paths <> []
RETURN pair, paths
