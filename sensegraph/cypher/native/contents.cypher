// Returns a database's labels and relationship types, and whether it holds a graph of sensegraph's too.
// The queries that read a user's graph keep to what every Neo4j 5 understands.
CALL { CALL db.labels() YIELD label RETURN collect(label) AS labels }
CALL { CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType) AS types }
CALL { MATCH (format:SensegraphFormat) RETURN count(format) > 0 AS shared }
RETURN labels, types, shared
