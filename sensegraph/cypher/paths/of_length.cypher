// Returns the paths of exactly $hops facts that visit no entity twice and pass through no hub.
// It takes up to two hops from each end and joins the halves, since four hops from one end would never
// finish.
MATCH (a:Entity {id: $a}), (b:Entity {id: $b})
CALL (a, b) {
  MATCH near = (a)((x WHERE x = a OR ($hops > 2 AND x.factCount <= $hub))-[:FACT]-()){1,2}(middle)
  WHERE length(near) = ($hops + 1) / 2 AND (middle = b OR middle.factCount <= $hub)
  RETURN middle, near, null AS far
  UNION ALL
  MATCH far = (b)((x WHERE $hops > 1 AND (x = b OR ($hops > 3 AND x.factCount <= $hub)))-[:FACT]-()){0,2}(middle)
  WHERE length(far) = $hops / 2 AND (middle = b OR middle.factCount <= $hub)
  RETURN middle, null AS near, far
}
WITH middle, collect(near) AS nears, collect(far) AS fars
UNWIND nears AS near
UNWIND fars AS far
WITH nodes(near) + tail(reverse(nodes(far))) AS entities, relationships(near) + reverse(relationships(far)) AS facts
WHERE none(at IN range(1, $hops) WHERE entities[at] IN entities[..at])
WITH entities, facts, reduce(sum = 0, entity IN entities | sum + entity.factCount) AS crowding
RETURN [at IN range(0, $hops - 1) |
         CASE startNode(facts[at]) WHEN entities[at] THEN '' ELSE '^' END + facts[at].relation] AS relations,
       [entity IN entities | entity.id] AS ids
ORDER BY crowding, relations, ids LIMIT $most
