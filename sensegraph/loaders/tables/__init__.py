"""Reads tables, and works out their separator and their header."""

from sensegraph.loaders.tables.reader import ALIASES, LINKS, NAMES, REDIRECTS, TITLES, TRIPLES, Table

__all__ = ["ALIASES", "LINKS", "NAMES", "REDIRECTS", "TITLES", "TRIPLES", "Table"]
