"""Works out how the vectors that the graph holds in one space differ from those of a table."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, EmbeddingTable
from sensegraph.graph.database import Database

FIRST_VALUES = 8
"""How many leading values are compared to see whether a stored vector has changed. That is enough, because
a run either leaves a vector exactly as it is or moves all of its values."""
HOLDERS_AT_ONCE = 100_000
"""How many vectors one query reads. It returns one row of lists, since the driver takes longer over
a row than the server does over a vector."""


class Difference(NamedTuple):
    """What must be written for the graph to hold exactly a table's vectors."""

    outdated: list[str]
    """The keys that have a vector in the graph, and no row in the table."""
    due: Array
    """The rows whose vector the graph lacks, or holds with other values, in order."""
    lacked: int
    """For how many of those the graph has no vector at all."""
    recounted: Array
    """The rows of the words that have their vector, but another count."""


def difference(database: Database, space: Space, table: EmbeddingTable) -> Difference:
    """Reads the leading values of the graph's vectors in this space, and compares them with the table's."""
    outdated: dict[str, None] = {}
    held, same, recounted = np.zeros((3, len(table.keys)), bool)
    for stored in _pages(database, space):
        keys, firsts = stored["keys"], stored["firsts"]
        rows = np.array([table.rows.get(key, -1) for key in keys], np.int64)
        outdated |= dict.fromkeys(keys[each] for each in np.flatnonzero(rows < 0))
        kept = np.flatnonzero(rows >= 0)
        held[at := rows[kept]] = True
        same[at] = _begin_with(table, at, [firsts[each] for each in kept.tolist()])
        if table.counts is not None:
            recounted[at] = same[at] & (table.counts[at] != np.array(stored["counts"])[kept])
    return Difference(list(outdated), np.flatnonzero(~same), int((~held).sum()), np.flatnonzero(recounted))


def _pages(database: Database, space: Space) -> Iterator[Mapping[str, Any]]:
    """Yields the holders of this space's vectors in order of key, `HOLDERS_AT_ONCE` at a time."""
    query, after = f"publish/{space.label.lower()}_holders", ""
    given = {"property": space.property, "first": FIRST_VALUES, "size": HOLDERS_AT_ONCE}
    while True:
        yield (page := database.rows(query, after=after, **given)[0])
        if len(page["keys"]) < HOLDERS_AT_ONCE:
            return
        after = page["keys"][-1]


def _begin_with(table: EmbeddingTable, rows: Array, firsts: list[list[float]]) -> list[bool]:
    """Says for each of these rows whether it has the given leading values."""
    chunks = (table.take(rows[start : start + 10_000]) for start in range(0, len(rows), 10_000))
    leading = (own for chunk in chunks for own in chunk[:, :FIRST_VALUES].tolist())
    return [own == stored for own, stored in zip(leading, firsts, strict=True)]
