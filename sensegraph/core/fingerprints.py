"""64-bit stand-ins for keys and records. Runs store them, so they must never change."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from sensegraph.core.records import Sentence
from sensegraph.core.vectors import Array


def of_keys(keys: Iterable[str]) -> Array:
    return np.frombuffer(b"".join(blake2b(key.encode(), digest_size=8).digest() for key in keys), "<u8")


def of_sentences(sentences: Iterable[Sentence]) -> Array:
    return of_keys("\t".join(each[:4]) for each in sentences)


def joined(*parts: Array) -> Array:
    """Of records with these fields, in this order."""
    mixed: Array = np.zeros(1, np.uint64)
    for part in parts:
        mixed = (mixed ^ part) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return mixed


def among(wanted: Array, ordered: Array) -> Array:
    """As `np.isin`, without sorting what is sorted already."""
    if not len(ordered):
        return np.zeros(len(wanted), bool)
    found: Array = ordered[np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)] == wanted
    return found
