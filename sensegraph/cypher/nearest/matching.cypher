// Returns the id and the vector of each entity that passes a filter. $having holds [relations, id or null] for each
// fact that it must have, and $linked the ids of the entities that it must be joined to. It must have one of
// $labels, if there are any. The entities are those in $among if that is given, or else the neighbours of $beside
// if that is given, or else all.
CALL () {
  UNWIND $among AS id
  MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id)
  RETURN entity
  UNION ALL
  MATCH (:Entity {id: $beside})-[:LINKS_TO|FACT]-(entity) WHERE $among IS NULL
  RETURN DISTINCT entity
  UNION ALL
  UNWIND CASE WHEN $among IS NULL AND $beside IS NULL THEN [1] ELSE [] END AS once
  MATCH (entity:Entity)
  RETURN entity
}
WITH entity, CASE $label WHEN 'Sense' THEN [(sense)-[:REFERS_TO]->(entity) | sense][0] ELSE entity END AS holder
WHERE holder[$property] IS NOT NULL AND entity.kind IS NULL
  AND all(wanted IN $having WHERE EXISTS {
    MATCH (entity)-[fact:FACT]-(other)
    WHERE CASE startNode(fact) WHEN entity THEN '' ELSE '^' END + fact.relation IN wanted[0]
      AND (wanted[1] IS NULL OR other.id = wanted[1])
  })
  AND all(id IN $linked WHERE EXISTS { MATCH (entity)-[:LINKS_TO|FACT]-(:Entity {id: id}) })
  AND ($labels = [] OR EXISTS {
    MATCH (identifier)-[:IDENTIFIES]->(entity)
    WHERE any(claim IN identifier.labels WHERE any(label IN $labels WHERE toLower(claim) ENDS WITH '\t' + toLower(label)))
  })
RETURN entity.id, holder[$property]
