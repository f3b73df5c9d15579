"""Tables of vectors, as trainers produce them and as the graph and the evaluation read them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
State = dict[str, Array]
"""The named arrays that a run stores, from which it can be published again or trained further."""

SCORES_AT_ONCE = 10_000_000
"""Queries are scored against a whole table in chunks of about this many scores, to bound the memory."""


class EmbeddingTable(ABC):
    """One vector for each key.

    The gate, the drift report and write-back read vectors only through this interface. A subclass may
    therefore keep its rows in memory, on disk or in shards.
    """

    keys: list[str]
    counts: Array | None
    """For a table of words, how often each occurs in the corpus."""

    @property
    @abstractmethod
    def dim(self) -> int:
        """The length of each vector."""

    @abstractmethod
    def take(self, rows: Sequence[int] | Array) -> Array:
        """Returns these rows, as an array of shape [len(rows), dim]."""

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each key."""
        return {key: row for row, key in enumerate(self.keys)}

    def lookup(self, keys: Iterable[str]) -> Array:
        """Returns the vectors of these keys, all of which the table must have."""
        return self.take([self.rows[key] for key in keys])

    def chunks(self, size: int = 10_000) -> Iterator[Array]:
        """Yields all the rows in order, at most `size` at a time."""
        for start in range(0, len(self.keys), size):
            yield self.take(np.arange(start, min(start + size, len(self.keys))))

    def renamed(self, ids: Mapping[str, str]) -> "EmbeddingTable":
        """Returns a view in which keys are replaced as `renamed_rows` describes."""
        return _View(self, renamed_rows(self.keys, ids))


@dataclass(frozen=True)
class Vectors(EmbeddingTable):
    """A table whose rows are one NumPy array, which may be memory-mapped."""

    keys: list[str]
    values: Array
    counts: Array | None = None

    @property
    def dim(self) -> int:
        return int(self.values.shape[1])

    def take(self, rows: Sequence[int] | Array) -> Array:
        return self.values[np.asarray(rows, np.int64)]

    def unit(self) -> Array:
        """Returns all the vectors, scaled to length 1."""
        return unit(self.values)

    def updated(self, other: "Vectors") -> "Vectors":
        """Returns a table with the keys of both. Where both have a key, the vector is `other`'s."""
        kept = [row for row, key in enumerate(self.keys) if key not in other.rows]
        keys = [*(self.keys[row] for row in kept), *other.keys]
        return Vectors(keys, np.concatenate([self.values[kept], other.values]))


class _View(EmbeddingTable):
    """Some rows of another table, under new keys."""

    def __init__(self, table: EmbeddingTable, rows: Mapping[str, int]) -> None:
        self._table, self._rows = table, np.fromiter(rows.values(), np.int64, len(rows))
        self.keys, self.counts = list(rows), None if table.counts is None else table.counts[self._rows]

    @property
    def dim(self) -> int:
        return self._table.dim

    def take(self, rows: Sequence[int] | Array) -> Array:
        return self._table.take(self._rows[np.asarray(rows, np.int64)])


def renamed_rows(keys: Sequence[str], ids: Mapping[str, str]) -> dict[str, int]:
    """Returns the row of each key after those in `ids` have been replaced, in the order of the rows.

    Where several keys become one, the row that already had that key is kept, or else the first of them.
    """
    present = set(keys) if ids else set()
    rows: dict[str, int] = {}
    for row, key in enumerate(keys):
        if key not in ids or ids[key] not in present:
            rows.setdefault(ids.get(key, key), row)
    return rows


def unit(rows: Array) -> Array:
    """Scales each row to length 1. A row of zeros stays as it is."""
    scaled: Array = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    return scaled


def pack_keys(keys: Iterable[str]) -> Array:
    """Packs keys into one array of UTF-8 bytes, one key to a line, so that a run's state can hold them."""
    return np.frombuffer("\n".join(keys).encode(), np.uint8)


def unpack_keys(packed: Array) -> list[str]:
    """Returns the keys that `pack_keys` packed."""
    return packed.tobytes().decode().split("\n") if len(packed) else []
