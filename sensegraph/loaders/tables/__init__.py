"""Reads tables, and works out their separator and their header."""

from sensegraph.loaders.tables.reader import LINKS, NAMES, REDIRECTS, TITLES, TRIPLES, Table

__all__ = ["LINKS", "NAMES", "REDIRECTS", "TITLES", "TRIPLES", "Table"]
