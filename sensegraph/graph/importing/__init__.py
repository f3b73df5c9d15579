"""Runs a first load through Neo4j's offline importer. It builds the same graph as `graph.writing`."""
