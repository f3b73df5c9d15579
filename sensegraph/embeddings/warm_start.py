"""What lets a run go on from another: the live run's state, or its own checkpoint."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from sensegraph.core import fingerprints
from sensegraph.core.vectors import Array, renamed_rows, unpack_keys

SEEN = "seen_"
"""A state keeps the fingerprints of each kind of record that it trained on under this prefix."""
ROWS_TO_ROTATE_BY = 100_000
"""Of each table. More would not move the rotation."""
SLIGHT = 0.07
"""A move by less than this share of a vector's length is dropped. Its cosine would have stayed above .997."""


class Checkpoints(Protocol):
    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Overwrites the arrays with those last saved, if any were."""

    def offer(self, arrays: Mapping[str, Array]) -> None:
        """Saves the arrays, if it is time to."""


@dataclass(frozen=True)
class LiveRun:
    """The run whose vectors are in the graph, and whose space a new run is rotated onto."""

    state: Mapping[str, Array]
    ids: Mapping[str, str]
    """Today's id, for each key that is no longer an entity's id."""
    warm: bool
    """Whether the new run starts from it too."""

    def rows(self, name: str, keys: Sequence[str]) -> Array:
        """Each key's row among the run's `name`, such as words or entities, or −1."""
        rows = renamed_rows(unpack_keys(self.state[name]), self.ids if name in ("entities", "senses") else {})
        return np.array([rows.get(key, -1) for key in keys], np.int64)

    def lacks(self, kind: str, records: Array) -> Array:
        """Which fingerprints it was not trained on. A run that kept none is taken to lack nothing."""
        seen = self.state.get(SEEN + kind)
        return np.zeros(len(records), bool) if seen is None else ~fingerprints.among(records, seen)


def carry(table: Array, old: Array, rows: Array) -> None:
    """Copies the rows that `Live.rows` found."""
    table[rows >= 0] = old[rows[rows >= 0]]


def barely_moved(table: Array, old: Array, rows: Array) -> Array:
    """`rows`, with −1 also for those that moved by more than is `SLIGHT`."""
    shared = np.flatnonzero(rows >= 0)
    before = old[rows[shared]].astype(np.float32)
    moves = np.linalg.norm(table[shared] - before, axis=1)
    still = np.full(len(rows), -1)
    still[shared] = np.where(moves < SLIGHT * np.linalg.norm(before, axis=1), rows[shared], -1)
    return still


def matched(table: Array, old: Array, rows: Array) -> tuple[Array, Array]:
    """The rows that both tables have, or an even sample of them."""
    shared = np.flatnonzero(rows >= 0)
    shared = shared[:: len(shared) // ROWS_TO_ROTATE_BY + 1]
    return table[shared].astype(np.float32), old[rows[shared]].astype(np.float32)


def rotation(pairs: Iterable[tuple[Array, Array]]) -> Array:
    """The orthogonal R with the least Σ‖new·R − old‖² over pairs of (new, old) tables (Schönemann 1966)."""
    product: Any = np.sum([new.T @ old for new, old in pairs], axis=0, dtype=np.float64)
    # Directions that no shared row spans are left where they are.
    left, _, right = np.linalg.svd(product + 1e-5 * (np.abs(product).max() + 1e-9) * np.eye(len(product)))
    turn: Array = (left @ right).astype(np.float32)
    return turn


def replayed(unchanged: int, passes: float, epoch: int, epochs: int) -> Array:
    """Which of a refresh's unchanged examples an epoch takes, so that all epochs make `passes` over them."""
    count = min(math.ceil(unchanged * passes / epochs), unchanged)
    return (epoch * count + np.arange(count)) % max(unchanged, 1)
