"""Everything that talks to Neo4j: the server, the schema, and every read and write."""
