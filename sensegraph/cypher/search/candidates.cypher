// Returns what `search` ranks each of these entities by, with the title of its article.
UNWIND $ids AS id
MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id) WHERE entity.kind IS NULL
OPTIONAL MATCH (sense)-[:REFERS_TO]->(entity)
WITH id, entity, sense.embedding AS text, sense.context AS context, entity[$property] AS own
WITH id, entity, [
  CASE WHEN size(text) = size($words) THEN 2 * vector.similarity.cosine(text, $words) - 1 END,
  CASE WHEN size(context) = size($words) THEN 2 * vector.similarity.cosine(context, $words) - 1 END,
  CASE WHEN size(own) = size($projected) THEN 2 * vector.similarity.cosine(own, $projected) - 1 END,
  CASE WHEN size(own) = size($named) THEN 2 * vector.similarity.cosine(own, $named) - 1 END
] AS cosines
RETURN [id, entity.title, entity.mid, entity.name], COUNT { (entity)-[:LINKS_TO|FACT]-() }, COUNT { ()-[:LINKS_TO|FACT]->(entity) },
       [(article)-[:ABOUT]->(entity) | article.title][0], cosines
