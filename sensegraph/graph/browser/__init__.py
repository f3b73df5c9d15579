"""Sets up Neo4j Browser with sensegraph's style sheet and guide."""
