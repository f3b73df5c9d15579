"""Stores the `SIMILAR_TO` edges, and the requests for them, which make them follow each run."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sensegraph.core.batching import batches
from sensegraph.graph.database import Database, statement

EDGES_IN_A_BATCH = 10_000
EDGE_BYTES = 200
"""About what an edge takes in the store and in the transaction log."""


class Request(NamedTuple):
    """The wish for each entity's `k` nearest in a space. A `k` of 0 means the edges are being deleted."""

    space: str
    k: int
    run: str | None
    """The id of the run that the edges were made from, or None if they are not whole."""


def requests(database: Database) -> list[Request]:
    return list(map(Request._make, database.rows("similar/requests")))


def record(database: Database, request: Request) -> None:
    database.write("similar/request", **request._asdict())


def forget(database: Database, space: str) -> None:
    database.using_reserve().write("similar/forget", space=space)


def write(database: Database, space: str, rows: Iterable[tuple[str, list[tuple[str, float]]]]) -> None:
    """Gives each of these entities exactly these edges. A reader sees all of an entity's old or new edges."""
    in_batches = batches(rows, EDGES_IN_A_BATCH, lambda row: len(row[1]) or 10)
    database.write_all(
        (statement("similar/write", space=space, rows=each) for each in in_batches), to_edges=True
    )


def sources(database: Database, space: str) -> Iterator[tuple[str, int]]:
    """Yields the id of each entity that has edges in a space, and their number."""
    return ((id, edges) for id, edges in database.stream("similar/sources", space=space))
