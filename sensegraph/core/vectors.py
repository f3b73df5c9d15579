"""What trainers hand to the graph, and what evaluation reads back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
State = dict[str, Array]
SCORES_AT_ONCE = 10_000_000
"""Queries are set against a whole table in chunks of about this many scores."""


@dataclass(frozen=True)
class Vectors:
    keys: list[str]
    values: Array
    counts: Array | None = None

    @cached_property
    def rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def unit(self) -> Array:
        return unit(self.values)

    def renamed(self, ids: Mapping[str, str]) -> "Vectors":
        """Under other keys. Where several become one, its own row stays, or else the first."""
        rows: dict[str, int] = {}
        for row, key in enumerate(self.keys):
            if key not in ids or ids[key] not in self.rows:
                rows.setdefault(ids.get(key, key), row)
        return Vectors(
            list(rows), self.values if len(rows) == len(self.keys) else self.values[list(rows.values())]
        )

    def updated(self, other: "Vectors") -> "Vectors":
        """With the other's rows in place of its own, or added to them."""
        kept = [row for row, key in enumerate(self.keys) if key not in other.rows]
        keys = [*(self.keys[row] for row in kept), *other.keys]
        return Vectors(keys, np.concatenate([self.values[kept], other.values]))


@dataclass(frozen=True)
class Trained:
    vectors: dict[str, Vectors]
    """By where they go, such as `Entity.embedding`."""
    state: State
    """All that a later run needs to train on from this one."""
    metrics: dict[str, float]


def unit(rows: Array) -> Array:
    """Each row at length 1. A zero row stays zero."""
    scaled: Array = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    return scaled


def pack_keys(keys: Iterable[str]) -> Array:
    """Keys as one array of UTF-8 bytes, a line each, for a run's state."""
    return np.frombuffer("\n".join(keys).encode(), np.uint8)


def unpack_keys(packed: Array) -> list[str]:
    return packed.tobytes().decode().split("\n") if len(packed) else []
