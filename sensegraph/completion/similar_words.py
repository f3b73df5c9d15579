"""Matches a text's words to those of the relations' ids by their vectors, where the thesaurus may not."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.core.vectors import Vectors, unit
from sensegraph.text import english
from sensegraph.text.thesaurus import Related

MOST_ALIKE = 5


class Scale(NamedTuple):
    """Turns a cosine into the strength of a match, which rises from 0 to `most` between two cosines."""

    low: float
    high: float
    most: float


OF_MPME, OF_AN_ENCODER = Scale(0.35, 0.7, 0.6), Scale(0.45, 0.8, 0.7)
"""These were chosen on the validation wordings."""


class SimilarWords:
    def __init__(self, name_words: Vectors, embed: Callable[[Sequence[str]], Vectors], scale: Scale) -> None:
        """`name_words` holds the words of the ids, and `embed` gives the vectors that other words have."""
        self._words, self._vectors = name_words.keys, unit(name_words.values)
        self._embed, self._scale = embed, scale

    def __call__(self, words: Sequence[str]) -> dict[str, list[Related]]:
        """Returns the stems of the nearest words of the ids, for each of these words that has a vector."""
        if not words or (embedded := self._embed(words)).dim != self._vectors.shape[1]:
            return {}
        low, high, most = self._scale
        strengths = np.interp(unit(embedded.values) @ self._vectors.T, [low, high], [0, most])
        return {
            word: [
                Related(english.stem(self._words[at]), float(own[at]))
                for at in np.argsort(-own, kind="stable")[:MOST_ALIKE]
                if own[at]
            ]
            for word, own in zip(embedded.keys, strengths, strict=True)
        }
