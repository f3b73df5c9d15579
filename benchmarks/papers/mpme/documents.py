"""Labelled documents with their candidates' counts from the graph, and the paper's unsupervised linker."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.papers.mpme.systems import System
from sensegraph.core.vectors import Array, Vectors
from sensegraph.graph.alias_table import AliasTable, Word
from sensegraph.graph.database import Database
from sensegraph.linking import unsupervised
from sensegraph.linking.candidates import Candidate, CandidateGenerator, Mention, Passage
from sensegraph.linking.context import Vocabulary
from sensegraph.loaders.documents import read_labelled


class Documents:
    """Labelled documents, flattened to a row for each candidate of each mention. Scores are by row."""

    def __init__(self, database: Database, paths: Sequence[Path]) -> None:
        aliases, documents = AliasTable(database), read_labelled(paths)
        generator = CandidateGenerator(aliases, documents, {})
        self.passages = [passage for each in documents for passage in generator.passages(each)]
        self.mentions = [mention for passage in self.passages for mention in passage.mentions]
        self.sizes = np.array([len(mention.candidates) for mention in self.mentions])
        self.entities = [each.profile.entity.id for mention in self.mentions for each in mention.candidates]
        targets = [target for each in documents for target in each.targets]
        ids = aliases.ids(targets)
        self.right = np.repeat([ids.get(each, each) for each in targets], self.sizes) == self.entities
        self._owners = np.repeat(np.arange(len(documents)), [len(each.targets) for each in documents])

    def choices(self, scores: Array) -> Array:
        """Returns each mention's best-scored row, or −1 if it has no candidate."""
        ends = np.cumsum(self.sizes).tolist()
        spans = zip([0, *ends], ends, strict=False)
        return np.array([start + scores[start:end].argmax() if end > start else -1 for start, end in spans])

    def hits(self, scores: Array) -> Array:
        """Says of each mention whether its best-scored candidate is the right one."""
        return np.append(self.right, False)[self.choices(scores)]

    def precision(self, scores: Array) -> dict[str, float]:
        hits, mentions = self.hits(scores), np.bincount(self._owners)
        by_document = np.bincount(self._owners, hits)[mentions > 0] / mentions[mentions > 0]
        return {"micro P@1": float(hits.mean()), "macro P@1": float(by_document.mean())}

    def by_prior(self) -> Array:
        return np.concatenate([each for passage in self.passages for each in unsupervised.by_prior(passage)])


class Unsupervised:
    """Links as `link --method l2r` and `s2c` do, with a system's vectors in place of the graph's."""

    def __init__(self, documents: Documents, system: System, window: int) -> None:
        self._vocabulary, self._window = vocabulary(system.words), window
        senses, centres = (by_key(system.meanings[name]) for name in ("sense", "centre"))

        def candidate(each: Candidate) -> Candidate:
            id = each.profile.entity.id
            return replace(each, profile=each.profile._replace(sense=senses.get(id), context=centres.get(id)))

        def mention(each: Mention) -> Mention:
            return each._replace(candidates=list(map(candidate, each.candidates)))

        self._passages: list[Passage] = [
            each._replace(mentions=list(map(mention, each.mentions))) for each in documents.passages
        ]

    def scores(self, exponent: float, simplest_first: bool) -> Array:
        given = self._vocabulary, self._window, exponent, simplest_first
        return np.concatenate(
            [each for passage in self._passages for each in unsupervised.in_order(passage, *given)]
        )


def vocabulary(words: Vectors) -> Vocabulary:
    return Vocabulary(
        dict(zip(words.keys, map(Word, words.counts, words.values), strict=True)), words.counts.sum()
    )


def by_key(vectors: Vectors) -> dict[str, Array]:
    """Returns each key's vector, scaled to length 1."""
    return dict(zip(vectors.keys, vectors.unit(), strict=True))
