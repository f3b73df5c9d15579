UNWIND range(1, $count) AS _
CREATE (entity:Entity {factCount: 0})
RETURN collect(elementId(entity)) AS nodes
