// Creates an entity for each row of [key, title, mid, kind]. One without a title gets an Identifier node.
UNWIND $entities AS row
CREATE (entity:Entity {id: row[0], title: row[1], mid: row[2], kind: row[3], name: coalesce(row[1], row[0]), factCount: 0})
FOREACH (_ IN CASE WHEN row[1] IS NULL THEN [1] END |
  CREATE (:Identifier {value: row[0]})-[:IDENTIFIES]->(entity))
RETURN collect(elementId(entity)) AS nodes
