"""The Neo4j server that sensegraph downloads and runs for users who have none."""
