"""Computes 64-bit hashes of keys and records. Runs store them, so they must never change."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from sensegraph.core.records import Sentence
from sensegraph.core.vectors import Array


def of_keys(keys: Iterable[str]) -> Array:
    return np.frombuffer(b"".join(blake2b(key.encode(), digest_size=8).digest() for key in keys), "<u8")


def of_sentences(sentences: Iterable[Sentence]) -> Array:
    """Returns a hash of each sentence's subject, object, text and pattern."""
    return of_keys("\t".join(each[:4]) for each in sentences)


def joined(*parts: Array) -> Array:
    """Combines the hashes of several fields into one hash for each record. The fields' order matters."""
    mixed: Array = np.zeros(1, np.uint64)
    for part in parts:
        mixed = (mixed ^ part) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    return mixed


def among(wanted: Array, ordered: Array) -> Array:
    """Returns `np.isin(wanted, ordered)` for an `ordered` that is sorted, without sorting it again."""
    if not len(ordered):
        return np.zeros(len(wanted), bool)
    found: Array = ordered[np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)] == wanted
    return found
