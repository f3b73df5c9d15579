"""Works out how the vectors that the graph holds in one space differ from those of a table."""

from typing import NamedTuple

import numpy as np

from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, EmbeddingTable
from sensegraph.graph import streaming
from sensegraph.graph.database import Database

FIRST_VALUES = 8
"""How many leading values are compared to see whether a stored vector has changed. That is enough, because
a run either leaves a vector exactly as it is or moves all of its values."""
HOLDERS_AT_ONCE = 100_000
"""About how many vectors one query reads. It returns one row of lists, since the driver takes longer over
a row than the server does over a vector."""
COUNTED_AS = {
    "Entity": "entities",
    "Sense": "senses",
    "Word": "words",
    "Relation": "relations",
    "SENTENCE": "sentences",
}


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
    # The graph usually holds about as many vectors as the table. If the table has shrunk, it holds more.
    expected = max(len(table.keys), streaming.counts(database)[COUNTED_AS[space.label]] // 4)
    parts = expected // HOLDERS_AT_ONCE + 1
    query = f"publish/{space.label.lower()}_holders"
    for part in range(parts):
        [stored] = database.rows(query, property=space.property, first=FIRST_VALUES, part=part, parts=parts)
        keys, firsts = stored["keys"], stored["firsts"]
        rows = np.array([table.rows.get(key, -1) for key in keys], np.int64)
        outdated |= dict.fromkeys(keys[each] for each in np.flatnonzero(rows < 0))
        kept = np.flatnonzero(rows >= 0)
        held[at := rows[kept]] = True
        same[at] = _begin_with(table, at, [firsts[each] for each in kept.tolist()])
        if table.counts is not None:
            recounted[at] = same[at] & (table.counts[at] != np.array(stored["counts"])[kept])
    return Difference(list(outdated), np.flatnonzero(~same), int((~held).sum()), np.flatnonzero(recounted))


def _begin_with(table: EmbeddingTable, rows: Array, firsts: list[list[float]]) -> list[bool]:
    """Says for each of these rows whether it has the given leading values."""
    chunks = (table.take(rows[start : start + 10_000]) for start in range(0, len(rows), 10_000))
    leading = (own for chunk in chunks for own in chunk[:, :FIRST_VALUES].tolist())
    return [own == stored for own, stored in zip(leading, firsts, strict=True)]
