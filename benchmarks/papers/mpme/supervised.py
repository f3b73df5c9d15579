"""Table 4's linker: boosted regression trees over the kinds of feature of Yamada et al. 2016.

It is not the package's ranker, whose other features would hide what the vectors add.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache

import lightgbm
import numpy as np

from benchmarks.papers.mpme.documents import Documents, by_key, vocabulary
from benchmarks.papers.mpme.systems import System
from sensegraph.core.vectors import Array, Vectors, unit
from sensegraph.linking.candidates import Passage
from sensegraph.linking.context import Context, stacked

TREES = {"objective": "binary", "learning_rate": 0.1, "max_depth": 4, "max_bin": 63, "verbosity": -1}
MOST_TREES, PATIENCE = 2000, 50
"""We use a fifth of the paper's trees, at five times its learning rate."""
SURE = 0.95
"""A mention counts as unambiguous if a candidate's prior is above this."""


class Features:
    """Computes the features of every candidate in one set of documents."""

    def __init__(self, documents: Documents, window: int) -> None:
        self.documents = documents
        self.counts = np.array(
            [row for passage in documents.passages for row in _counts(passage)], np.float32
        )
        contexts = list(map(Context, documents.passages))
        self._near = [words for context in contexts for words in context.around(window)]
        self._whole = [context.words for context in contexts]
        self._mentions = np.repeat(np.arange(len(documents.sizes)), documents.sizes)
        sizes = [len(passage.mentions) for passage in documents.passages]
        self._passages = np.repeat(np.arange(len(sizes)), sizes)[self._mentions]
        spelt = np.unique([each.phrase for each in documents.mentions], return_inverse=True)[1]
        self._phrases = np.unique(self._passages * len(spelt) + spelt[self._mentions], return_inverse=True)[1]
        """Rows share a number where they share a passage and a phrase."""

    def textual(self, system: System) -> Array:
        """Returns the cosines of each of `system.meanings` with the nearby words, and with the whole text."""
        words = vocabulary(system.words)
        near, whole = (words.directions(list(map(words.numbers, bags))) for bags in (self._near, self._whole))
        contexts = near[self._mentions], whole[self._passages]
        tables = map(self._rows, system.meanings.values())
        return np.hstack([self._cosines(table, context) for table in tables for context in contexts])

    def coherence(self, system: System, chosen: Array) -> Array:
        """Returns each candidate's cosine with the mean of the entities `chosen` for the other phrases."""
        table = self._rows(system.entities)
        by_passage, by_phrase = (
            _sums(table[chosen], each[chosen], each.max() + 1) for each in (self._passages, self._phrases)
        )
        others = by_passage[self._passages] - by_phrase[self._phrases]
        return self._cosines(table, unit(others) * (np.abs(others).max(axis=1, keepdims=True) > 1e-4))

    def _rows(self, vectors: Vectors) -> Array:
        return stacked(list(map(by_key(vectors).get, self.documents.entities)), vectors.values.shape[1])

    def _cosines(self, table: Array, others: Array) -> Array:
        """Returns each row's cosine and its rank among the mention's candidates, or NaN without a vector."""
        cosines = np.einsum("ij,ij->i", table, others)
        cosines[cosines == 0] = np.nan
        ranks = np.lexsort((-cosines, self._mentions)).argsort() - np.searchsorted(
            self._mentions, self._mentions
        )
        return np.stack([cosines, np.where(np.isnan(cosines), np.nan, ranks)], axis=1)


def scores(system: System | None, train: Features, validation: Features, test: Features) -> Array:
    """Trains a linker, and returns the scores of the test set's candidates.

    It takes two rounds. Coherence is measured with the unambiguous mentions in the first, and with all of the
    first round's choices in the second.
    """
    sets = train, validation, test
    if system is None:
        return _predicted(sets, [each.counts for each in sets])[-1]
    tables = [np.hstack([each.counts, each.textual(system)]) for each in sets]
    chosen = [np.flatnonzero(each.counts[:, 0] > SURE) for each in sets]
    for _ in range(2):
        coherences = (each.coherence(system, rows) for each, rows in zip(sets, chosen, strict=True))
        found = _predicted(sets, list(map(np.hstack, zip(tables, coherences, strict=True))))
        chosen = [each.documents.choices(its) for each, its in zip(sets, found, strict=True)]
        chosen = [rows[rows >= 0] for rows in chosen]
    return found[-1]


def _predicted(sets: Sequence[Features], tables: Sequence[Array]) -> list[Array]:
    """Trains on the first set for as long as the second gains by it, and returns each set's scores."""
    train, validation = (lightgbm.Dataset(tables[at], sets[at].documents.right) for at in range(2))
    stopping = lightgbm.early_stopping(PATIENCE, verbose=False)
    trees = lightgbm.train(TREES, train, MOST_TREES, [validation], callbacks=[stopping])
    return list(map(trees.predict, tables))


def _counts(passage: Passage) -> Iterator[tuple[float, ...]]:
    """Yields each candidate's features that need no vectors, beginning with its prior."""
    priors = [
        [each.uses / max(mention.anchors, 1) for each in mention.candidates] for mention in passage.mentions
    ]
    highest: dict[str, float] = {}
    for mention, its in zip(passage.mentions, priors, strict=True):
        for each, prior in zip(mention.candidates, its, strict=True):
            highest[each.profile.entity.id] = max(prior, highest.get(each.profile.entity.id, 0))
    for mention, its in zip(passage.mentions, priors, strict=True):
        for each, prior in zip(mention.candidates, its, strict=True):
            entity = each.profile.entity
            string_features = _string_features(mention.phrase, (entity.title or entity.name).lower())
            yield prior, highest[entity.id], each.profile.anchors, len(its), *string_features


@cache
def _string_features(phrase: str, title: str) -> tuple[float, ...]:
    likeness = SequenceMatcher(None, phrase, title).ratio()
    return likeness, title == phrase, phrase in title, title.startswith(phrase), title.endswith(phrase)


def _sums(rows: Array, groups: Array, count: int) -> Array:
    sums = np.zeros((count, rows.shape[1]), np.float32)
    np.add.at(sums, groups, rows)
    return sums
