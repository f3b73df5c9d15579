"""Writes records into the graph. The result is the same in whatever order they come."""
