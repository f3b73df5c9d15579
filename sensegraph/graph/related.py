"""Runs the ready query `related`, which holds the whole method, so that plain Cypher gives the same list."""

from collections.abc import Mapping

from sensegraph.core.vectors import Array
from sensegraph.graph import vector_scan
from sensegraph.graph.database import Database
from sensegraph.results import Neighbour


def to_entity(database: Database, id: str, k: int, inferred: Mapping[str, Array]) -> list[Neighbour]:
    """Returns the `k` entities most related to one. `inferred` has, by space, vectors that it lacks."""
    text = vector_scan.ready_text(database, "related")
    given = {"name": id, "k": k, "vectors": {space: vector.tolist() for space, vector in inferred.items()}}
    return database.in_session(lambda session: [Neighbour(*row) for row in session.result(text, given)])
