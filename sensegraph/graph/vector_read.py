"""Reads vectors back out of the graph."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Vectors
from sensegraph.graph.database import Database


def entities(database: Database, ids: Iterable[str], space: Space) -> Vectors:
    """Returns the vectors of those of the entities that have one in this space."""
    return _read(database, "entity_vectors", ids=sorted(set(ids)), label=space.label, property=space.property)


def words(database: Database) -> Vectors:
    return _read(database, "word_vectors")


def facts(database: Database) -> tuple[Vectors, Vectors]:
    """Returns the entities' and relations' vectors. A relation's row is its vector, then its inverse's."""
    return _read(database, "fact_vectors"), _read(database, "relation_vectors")


def _read(database: Database, query: str, **parameters: Any) -> Vectors:
    keys, rows = [], []
    for key, vector in database.stream(f"stream/{query}", **parameters):
        keys.append(key)
        rows.append(np.array(vector, np.float32))
    return Vectors(keys, np.stack(rows) if rows else np.empty((0, 0), np.float32))
