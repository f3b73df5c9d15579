// Returns what `search` ranks each of these entities by, in the order of the fields of `descriptions.Candidate`. Each
// of $vectors is [label, property, vector], and gives a cosine or null.
UNWIND $ids AS id
MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id) WHERE entity.kind IS NULL
WITH id, entity, [(sense)-[:REFERS_TO]->(entity) | sense][0] AS sense
WITH id, entity, [wanted IN $vectors | [CASE wanted[0] WHEN 'Sense' THEN sense ELSE entity END[wanted[1]], wanted[2]]] AS pairs
RETURN collect([
  [id, entity.title, entity.mid, entity.name], COUNT { (entity)-[:LINKS_TO|FACT]-() }, COUNT { ()-[:LINKS_TO|FACT]->(entity) },
  [(article)-[:ABOUT]->(entity) | left(article.text, $lead)][0],
  [pair IN pairs | CASE WHEN size(pair[0]) = size(pair[1]) THEN 2 * vector.similarity.cosine(pair[0], pair[1]) - 1 END]
])
