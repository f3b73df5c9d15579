"""Ranks the entities that could fill a blank by the relation paths that lead to them."""
