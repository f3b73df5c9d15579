// Writes PREDICTED edges. One that is there already keeps the properties that a reviewer has added.
UNWIND $rows AS row
MATCH (head:Entity {id: row.head}) USING INDEX SEEK head:Entity(id)
MATCH (tail:Entity {id: row.tail}) USING INDEX SEEK tail:Entity(id)
MERGE (head)-[edge:PREDICTED {relation: row.relation}]->(tail)
SET edge.name = row.name, edge.score = row.score, edge.reasons = row.reasons, edge.written = $written
