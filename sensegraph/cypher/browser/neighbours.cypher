// Its strongest neighbours, as a table
// :ready neighbourhood
%(lookup)s
OPTIONAL CALL (entity) {
%(body)s
}
WITH *, nodes(path)[1] AS other, relationships(path)[0] AS edge
RETURN coalesce(entity.title, entity.name, '') AS entity,
       CASE WHEN edge IS NOT NULL THEN CASE startNode(edge) WHEN entity THEN '─ ' ELSE '← ' END
         + CASE WHEN edge:FACT THEN coalesce(edge.name, edge.relation) ELSE 'links to' END
         + CASE startNode(edge) WHEN entity THEN ' →' ELSE ' ─' END END AS edge,
       coalesce(other.title, other.name, CASE WHEN entity IS NULL THEN 'No entity is called “' + $name + '”. Try the search.'
       ELSE 'It has no links or facts.' END) AS neighbour
