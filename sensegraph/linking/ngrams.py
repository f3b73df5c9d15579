"""Finds the n-grams of a batch of texts that a dictionary knows, with one lookup for each length."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from sensegraph.core.vectors import Array
from sensegraph.linking.tokens import NGram, Tokens
from sensegraph.text.phrase_matcher import find_phrases

T = TypeVar("T")


def find_ngrams(
    texts: Sequence[Tokens],
    look_up: Callable[[set[str]], Mapping[str, T | None]],
    starts: Sequence[Sequence[int]] | None = None,
) -> list[dict[NGram, T]]:
    """Returns for each text what the dictionary says of the n-grams that it knows.

    Args:
        texts: The texts.
        look_up: Takes phrases as they are written. Returns a value for each that the dictionary has, and an
            empty value or None for each that only begins a longer one.
        starts: For each text, the tokens at which an n-gram may start. By default it may start at any.
    """
    starts = [range(len(text.spans)) for text in texts] if starts is None else starts
    firsts = [(number, at) for number, places in enumerate(starts) for at in places]
    max_lengths = np.array([texts[number].max_phrase_lengths[at] for number, at in firsts], np.int64)
    found: list[dict[NGram, T]] = [{} for _ in texts]

    def grow(rows: Array, length: int) -> tuple[None, list[bool]]:
        places = [firsts[row] for row in rows.tolist()]
        written = [texts[number].phrase(at, at + length - 1) for number, at in places]
        known = look_up(set(written))
        for (number, at), phrase in zip(places, written, strict=True):
            if value := known.get(phrase):
                found[number][at, at + length - 1] = value
        return None, [phrase in known for phrase in written]

    for _ in find_phrases(max_lengths, grow):
        pass
    return found
