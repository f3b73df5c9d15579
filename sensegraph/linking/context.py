"""The words around a passage's mentions, and their vectors."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from scipy import sparse

from sensegraph.core.vectors import Array, unit
from sensegraph.graph.alias_table import Word
from sensegraph.linking.candidates import Passage
from sensegraph.text import tokenizer, typography
from sensegraph.text.casing import TOKEN

MARGIN = 300
"""How many characters beyond each end of a passage count as context for its mentions."""
RARE = 2e-4
"""A word with this relative frequency has weight ½, and more frequent words have less."""


class Vocabulary:
    """The vectors of the words that a batch of documents needs. `tokens` is the size of the corpus."""

    def __init__(self, words: Mapping[str, Word], tokens: float) -> None:
        ordered = sorted(words)
        self.rows = {word: row for row, word in enumerate(ordered)}
        self.vectors = np.array([words[word].vector for word in ordered]) if words else np.zeros((0, 0))
        frequencies = np.array([words[word].occurrences for word in ordered], np.float32) / max(tokens, 1)
        self.weights = RARE / (RARE + frequencies)

    def numbers(self, words: Iterable[str]) -> list[int]:
        """Returns the rows of those words that have a vector."""
        return [self.rows[word] for word in words if word in self.rows]

    def lookup(self, words: Iterable[str]) -> Array:
        """Returns each word's row, or −1 if it has no vector."""
        return np.fromiter(map(self.rows.get, words, repeat(-1)), np.int32)

    def directions(self, bags: Sequence[Sequence[int]], weighted: bool = True) -> Array:
        """Returns the mean vector of each bag of word rows, scaled to length 1. An empty bag gives zero."""
        rows = np.fromiter(chain.from_iterable(bags), np.int32)
        return self.directions_of(rows, np.cumsum([0, *map(len, bags)]), weighted)

    def directions_of(self, rows: Array, starts: Array, weighted: bool = True) -> Array:
        """Does the same for bags that lie end to end in `rows`. A row of −1 is passed over."""
        known = rows >= 0
        rows, starts = rows[known], np.append(0, np.cumsum(known))[starts]
        weights = self.weights[rows] if weighted else np.ones(len(rows), np.float32)
        return unit(
            sparse.csr_array((weights, rows, starts), (len(starts) - 1, len(self.rows))) @ self.vectors
        )


class Context:
    """The lower-case words of a passage, and where its mentions lie among them."""

    def __init__(self, passage: Passage) -> None:
        offset, text = in_sight(passage)
        spans = tokenizer.spans(text)
        written = " ".join([text[start:end] for start, end in spans])
        self.words = tokenizer.lower(written, passage.language).split(" ") if written else []
        starts, ends = [start for start, _ in spans], [end for _, end in spans]
        self._firsts = [bisect_right(ends, each.start - offset) for each in passage.mentions]
        self._lasts = [bisect_left(starts, each.end - offset) for each in passage.mentions]

    def around(self, window: int) -> list[list[str]]:
        """Returns for each mention the `window` words before it and the `window` words after it."""
        return [
            self.words[max(first - window, 0) : first] + self.words[last : last + window]
            for first, last in zip(self._firsts, self._lasts, strict=True)
        ]

    def places_around(self, window: int) -> Array:
        """Returns the places of those words, as [mention, 2 × window]. Beyond the text, the place is −1."""
        steps = np.arange(window)
        places = np.hstack([np.add.outer(self._firsts, steps - window), np.add.outer(self._lasts, steps)])
        return np.where((places >= 0) & (places < len(self.words)), places, -1)


def beside(text: str, start: int, end: int) -> tuple[str, str]:
    """Returns the tokens before and after a mention on its line. One that is missing is empty."""
    before = TOKEN.findall(typography.plain(text[max(start - 30, 0) : start]).rpartition("\n")[2])[-1:]
    after = TOKEN.findall(typography.plain(text[end : end + 30]).partition("\n")[0])[:1]
    return "".join(before), "".join(after)


def in_sight(passage: Passage) -> tuple[int, str]:
    """Returns the offset and the text of the passage with its margins."""
    offset = max(passage.start - MARGIN, 0)
    return offset, passage.text[offset : passage.end + MARGIN]


def stacked(vectors: Sequence[Array | None], dim: int) -> Array:
    """Returns the vectors as a matrix. One that is missing, or is from a run of another size, is zero."""
    table = np.zeros((len(vectors), dim), np.float32)
    for row, vector in enumerate(vectors):
        if vector is not None and len(vector) == dim:
            table[row] = vector
    return table
