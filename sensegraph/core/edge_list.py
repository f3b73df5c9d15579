"""Holds a graph's links or facts as arrays of numbers, so that a job has to read them only once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from sensegraph.core import fingerprints
from sensegraph.core.id_map import IdMap
from sensegraph.core.records import Facts, Outlinks
from sensegraph.core.vectors import Array


@dataclass(frozen=True)
class EdgeList:
    """Edges that are grouped by their heads. Every number is a place in `keys`."""

    keys: list[str]
    heads: list[int]
    offsets: Array
    """The edges of `heads[i]` are those from `offsets[i]` to `offsets[i + 1]`."""
    columns: list[Array]
    """The other fields of each edge: a link's target, or a fact's relation and its tail."""

    @classmethod
    def of(cls, rows: Iterable[Outlinks | Facts]) -> "EdgeList":
        """Collects rows that are a head, followed by lists that have one item for each of its edges."""
        keys, heads, numbered = IdMap(), [], []
        for head, *lists in rows:
            heads.append(keys[head])
            numbered.append([keys.numbers(each) for each in lists])
        offsets = np.cumsum([0, *(len(columns[0]) for columns in numbered)])
        return cls(list(keys), heads, offsets, list(map(np.concatenate, zip(*numbered, strict=True))))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Yields the rows that `of` takes."""
        keys = np.array(self.keys, object)
        for head, (start, end) in zip(self.heads, pairwise(self.offsets.tolist()), strict=True):
            yield self.keys[head], *(keys[column[start:end]].tolist() for column in self.columns)

    def fingerprints(self) -> Array:
        """Returns the sorted fingerprints of the edges."""
        hashes = fingerprints.of_keys(self.keys)
        heads = np.repeat(hashes.take(self.heads), np.diff(self.offsets))
        prints = fingerprints.joined(heads, *(hashes.take(column) for column in self.columns))
        prints.sort()
        return prints
