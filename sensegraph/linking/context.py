"""The words around a passage's mentions, and their vectors."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from sensegraph.core.vectors import Array, unit
from sensegraph.graph.alias_table import Word
from sensegraph.linking.candidates import Passage
from sensegraph.text import tokenizer

MARGIN = 300
"""How many characters beyond each end of a passage count as context for its mentions."""
RARE = 2e-4
"""A word with this relative frequency has weight ½, and more frequent words have less."""


class Vocabulary:
    """The vectors of the words that a batch of documents needs. `tokens` is the size of the corpus."""

    def __init__(self, words: Mapping[str, Word], tokens: float) -> None:
        ordered = sorted(words)
        self.rows = {word: row for row, word in enumerate(ordered)}
        self.vectors = np.stack([words[word].vector for word in ordered]) if words else np.zeros((0, 0))
        frequencies = np.array([words[word].occurrences for word in ordered], np.float32) / max(tokens, 1)
        self.weights = RARE / (RARE + frequencies)

    def numbers(self, words: Iterable[str]) -> list[int]:
        """Returns the rows of those words that have a vector."""
        return [self.rows[word] for word in words if word in self.rows]

    def directions(self, bags: Sequence[Sequence[int]], weighted: bool = True) -> Array:
        """Returns the mean vector of each bag of word rows, scaled to length 1. An empty bag gives zero."""
        columns = np.array([row for bag in bags for row in bag], np.int32)
        weights = self.weights[columns] if weighted else np.ones(len(columns), np.float32)
        starts = np.cumsum([0, *map(len, bags)])
        return unit(sparse.csr_array((weights, columns, starts), (len(bags), len(self.rows))) @ self.vectors)


class Context:
    """The lower-case words of a passage, and where its mentions lie among them."""

    def __init__(self, passage: Passage) -> None:
        offset, text = in_sight(passage)
        spans = np.array(tokenizer.spans(text), np.int64).reshape(-1, 2)
        written = " ".join([text[start:end] for start, end in spans.tolist()])
        self.words = tokenizer.lower(written, passage.language).split(" ") if written else []
        starts, ends = np.array([(each.start, each.end) for each in passage.mentions]).T - offset
        self._firsts = np.searchsorted(spans[:, 1], starts, "right").tolist()
        self._lasts = np.searchsorted(spans[:, 0], ends).tolist()

    def around(self, window: int) -> list[list[str]]:
        """Returns for each mention the `window` words before it and the `window` words after it."""
        return [
            self.words[max(first - window, 0) : first] + self.words[last : last + window]
            for first, last in zip(self._firsts, self._lasts, strict=True)
        ]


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
