"""A list and an inverted index that are held in arrays, and so are ready as soon as a file is mapped."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

import numpy as np

from sensegraph.core.vectors import Array, State, pack_keys, unpack_keys

T = TypeVar("T")


def pack_list(name: str, items: Iterable[Any]) -> State:
    """Returns the arrays of a `PackedList`, whose names begin with `name`. Items are stored as JSON."""
    texts = list(map(json.dumps, items))
    return {
        f"{name}.json": np.frombuffer("".join(texts).encode(), np.uint8),
        f"{name}.starts": np.cumsum([0, *map(len, texts)]),
    }


class PackedList(Generic[T]):
    """A list whose items are parsed when they are asked for. `make` turns a JSON value into its item."""

    def __init__(self, name: str, arrays: Mapping[str, Array], make: Callable[[Any], T]) -> None:
        self._json, self._starts, self._make = arrays[f"{name}.json"], arrays[f"{name}.starts"], make

    def __getitem__(self, at: int) -> T:
        return self._make(json.loads(self._json[self._starts[at] : self._starts[at + 1]].tobytes()))


def pack_index(name: str, pairs: Iterable[tuple[str, int]]) -> State:
    """Returns the arrays of an `InvertedIndex` of (key, number) pairs. A key must not hold a line break."""
    postings: dict[str, dict[int, None]] = defaultdict(dict)
    for key, number in pairs:
        postings[key][number] = None
    keys = sorted(postings)
    return {
        # Without the further line, a single empty key would be packed as no key.
        f"{name}.keys": pack_keys([*keys, ""]),
        f"{name}.starts": np.cumsum([0, *(len(postings[key]) for key in keys)]),
        f"{name}.numbers": np.array([number for key in keys for number in postings[key]], np.int64),
    }


class InvertedIndex:
    """Maps each key to its numbers, in the order in which they were first given. `keys` is sorted."""

    def __init__(self, name: str, arrays: Mapping[str, Array]) -> None:
        self.keys = unpack_keys(arrays[f"{name}.keys"])[:-1]
        self._starts, self._numbers = arrays[f"{name}.starts"], arrays[f"{name}.numbers"]

    def __getitem__(self, key: str) -> Array:
        """Returns the key's numbers, of which an unknown key has none."""
        at = bisect_left(self.keys, key)
        if self.keys[at : at + 1] != [key]:
            return self._numbers[:0]
        return self._numbers[self._starts[at] : self._starts[at + 1]]

    def __contains__(self, key: str) -> bool:
        return len(self[key]) > 0
