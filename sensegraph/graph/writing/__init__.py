"""Writes records into the graph. Whatever order they come in, the graph ends up the same."""
