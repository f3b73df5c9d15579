"""Turns a page's wikitext into plain text, anchors, outlinks and infobox links."""

from sensegraph.loaders.wikitext.parser import parse

__all__ = ["parse"]
