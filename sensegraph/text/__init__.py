"""Tokenisation, sentence patterns and phrase matching. Nothing here knows about the graph."""
