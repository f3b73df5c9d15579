"""Reads RDF, and Wikidata's JSON, which holds the same statements."""

from sensegraph.loaders.rdf.reader import is_rdf, read_rdf

__all__ = ["is_rdf", "read_rdf"]
