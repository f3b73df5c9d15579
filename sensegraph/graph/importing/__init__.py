"""A first load through Neo4j's offline importer. It gives the graph that `graph.writing` would."""
