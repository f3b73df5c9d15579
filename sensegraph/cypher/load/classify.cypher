// Sets the `kind` of these entities. $titles holds [kind, pattern] for each kind that a title can show.
// An entity with a name or a title is never a mediator.
UNWIND $nodes AS node
MATCH (entity) WHERE elementId(entity) = node
SET entity.kind = coalesce(
  [(article)-[:ABOUT]->(entity) | article.kind][0],
  [kind IN $titles WHERE entity.title =~ kind[1] | kind[0]][0],
  [(identifier)-[:IDENTIFIES]->(entity) WHERE entity.title IS NULL AND identifier.name IS NULL | identifier.kind][0]
)
