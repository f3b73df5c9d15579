// Replaces the SIMILAR_TO edges of some entities in one space, where they differ. Each row is [id, [[id, score]]].
UNWIND $rows AS row
MATCH (entity:Entity {id: row[0]}) USING INDEX SEEK entity:Entity(id)
WITH entity, row[1] AS wanted, [(entity)-[edge:SIMILAR_TO {space: $space}]->() | edge] AS edges
WHERE size(edges) <> size(wanted) OR any(edge IN edges WHERE NOT [endNode(edge).id, edge.score] IN wanted)
FOREACH (edge IN edges | DELETE edge)
WITH entity, wanted
UNWIND wanted AS pair
MATCH (other:Entity {id: pair[0]}) USING INDEX SEEK other:Entity(id)
CREATE (entity)-[:SIMILAR_TO {score: pair[1], space: $space}]->(other)
