// What a double click on a node draws, in place of Browser's own query, which takes the oldest neighbours. The blanks
// are that query's own: the node, the neighbours that are already drawn, and how many more may be.
MATCH (a) WHERE id(a) = %(node)s
WITH a, COUNT { (a)--() } AS allNeighboursCount
MATCH path = (a)-[edge:!SIMILAR_TO&!PREDICTED&!MENTIONS]-(o) WHERE NOT id(o) IN [%(drawn)s] AND coalesce(o.kind, 'mediator') = 'mediator'
WITH a, allNeighboursCount, o, path, edge ORDER BY type(edge)
WITH a, allNeighboursCount, o, collect(path) AS paths, max(edge.count) AS anchors
RETURN paths[0] AS path, allNeighboursCount
ORDER BY o:Entity DESC, coalesce(anchors, 0) DESC, log(size(paths)) / 2 + log(1 + COUNT { (o)-[:FACT|LINKS_TO]-() }) / 2
  + CASE WHEN o:Entity AND a:Entity AND size(a.embedding) = size(o.embedding) THEN 12 * vector.similarity.cosine(a.embedding, o.embedding) ELSE 7 END DESC
LIMIT %(most)s
