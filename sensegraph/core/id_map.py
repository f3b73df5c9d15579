"""Gives consecutive integer ids to keys as they stream by."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sensegraph.core.vectors import Array


class IdMap(defaultdict[str, int]):
    """Maps each key to a number. Looking up a new key gives it the next number, starting from 0."""

    def __init__(self) -> None:
        super().__init__(itertools.count().__next__)

    def numbers(self, keys: Sequence[str]) -> Array:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))

    def select(self, counts: Array | None = None, least: int = 1) -> tuple[list[str], Array]:
        """Returns the keys that were counted at least `least` times, and an array from number to row.

        The row is the key's position in the returned list, or −1 if it was dropped. Keys are sorted by
        falling count and then by spelling, so the result does not depend on the order of the stream.
        """
        keys = list(self)
        counts = np.ones(len(keys), np.int64) if counts is None else counts
        kept = np.array(sorted(np.flatnonzero(counts >= least).tolist(), key=keys.__getitem__), np.int64)
        kept = kept[np.argsort(-counts[kept], kind="stable")]
        rows = np.full(len(keys), -1, np.int32)
        rows[kept] = np.arange(len(kept))
        return [keys[number] for number in kept], rows
