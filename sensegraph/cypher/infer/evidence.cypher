// Returns what each entity's vector can be inferred from, with the place of each anchor's context. Where there
// is too much, ordering by the reversed id or title takes a sample that does not depend on the order of loading.
UNWIND $ids AS id
MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id)
WITH id, entity, [coalesce(entity.title, '#' + id)] + [(redirect)-[:REDIRECTS_TO]->(entity) | redirect.title] AS titles
RETURN id, coalesce(entity.title, nullIf(entity.name, id), '') AS name, COLLECT {
  MATCH (entity)-[edge:LINKS_TO|FACT]-(other) WHERE other <> entity
  WITH DISTINCT other, CASE startNode(edge) WHEN entity THEN '' ELSE '^' END + edge.relation AS relation
  ORDER BY reverse(other.id), relation LIMIT $neighbours
  RETURN [other.id, COUNT { (other)-[:LINKS_TO|FACT]-() }, relation]
} AS neighbours, COLLECT {
  MATCH (entity)<-[:LINKS_TO|LINKS_TO_SELF]-(source)<-[:ABOUT]-(article)
  WITH source, article ORDER BY reverse(article.title) LIMIT $articles
  WITH source, article, article.anchorTargets AS targets
  WITH source, article, targets, [at IN range(0, size(targets) - 1) WHERE targets[at] IN titles][0] AS at
  WHERE at IS NOT NULL
  WITH source, article, targets, at, article.anchorStarts AS starts
  WITH *, CASE WHEN starts[at] > $characters THEN starts[at] - $characters ELSE 0 END AS from
  RETURN [source.id, [article.title, from, article.anchorEnds[at] + $characters - from], COLLECT {
    UNWIND range(CASE WHEN at > $beside THEN at - $beside ELSE 0 END, at + $beside) AS place
    UNWIND COLLECT {
      MATCH (other:Entity {title: targets[place]}) USING INDEX SEEK other:Entity(title) RETURN other
      UNION ALL
      UNWIND [target IN [targets[place]] WHERE target STARTS WITH '#' | substring(target, 1)] AS key
      MATCH (other:Entity {id: key}) USING INDEX SEEK other:Entity(id) RETURN other
    } AS other
    WITH * WHERE other <> entity
    RETURN [other.id, COUNT { (other)-[:LINKS_TO|FACT]-() }, abs(starts[place] - starts[at])]
  }]
} AS anchors
