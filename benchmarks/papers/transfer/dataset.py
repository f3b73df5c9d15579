"""The data that every system learns from and is tested on, with entities as row numbers."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sensegraph.core.records import Blank
from sensegraph.core.vectors import Array
from sensegraph.embeddings.path_ranker import train
from sensegraph.embeddings.transfer.train_loop import with_inverses
from sensegraph.embeddings.transfer.trainer import numbered
from sensegraph.graph import paths, streaming
from sensegraph.graph.alias_table import AliasTable
from sensegraph.graph.database import Database
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.sentences_jsonl import read_lines
from sensegraph.text import patterns
from sensegraph.training.feed import PATHS_OF_A_PAIR

System = Callable[[Sequence[Blank]], Array]
"""A function that scores blanks, as [blank, entity]. An entity that it does not offer gets −∞."""


class Case(NamedTuple):
    """A blank and its right answers."""

    blank: Blank
    answers: list[int]


class Dataset:
    """The graph's facts, sentences and paths, and the validation cases."""

    def __init__(self, database: Database, validation: Path) -> None:
        self.sentences = sorted(each for each in streaming.sentences(database) if each.subject != each.object)
        entities, self.relations, triples = numbered(streaming.facts(database), self.sentences)
        self.entities = list(entities)
        self.rows = {entity: row for row, entity in enumerate(self.entities)}
        self.edges = with_inverses(triples, len(self.relations)).astype(np.int64)
        """Each fact in both directions, as rows of [head, relation, tail]."""
        self.paths = paths.shortest(database, sorted({each[:2] for each in self.sentences}), PATHS_OF_A_PAIR)
        self.numbered_sentences = [
            (self.rows[s], self.rows[o], pattern) for s, o, _, pattern, *_ in self.sentences
        ]
        """Each training sentence as (subject's row, object's row, pattern)."""
        self.validation = self.cases(database, validation)

    def cases(self, database: Database, path: Path) -> list[Case]:
        """Reads cases that ask for a sentence's object or a question's subject. Unknown entities drop out."""
        lines = list(read_lines(InputFile(path)))
        ids = AliasTable(database).ids(key for line in lines for each in line for key in each[:2])
        rows = {key: self.rows[id] for key, id in ids.items() if id in self.rows}
        cases = []
        for line in lines:
            is_question = patterns.is_question(pattern := line[0].pattern)
            pairs = [each[1::-1] if is_question else each[:2] for each in line]
            answers = sorted({rows[answer] for _, answer in pairs if answer in rows})
            if answers and pairs[0][0] in rows:
                cases.append(Case(Blank(rows[pairs[0][0]], pattern, is_question), answers))
        return cases

    def is_cold(self, case: Case) -> bool:
        """Says whether the case has an entity that is in no training sentence."""
        return not self._sentence_entities.issuperset([case.blank.known, *case.answers])

    def facts_of(self, head: int) -> Array:
        """Returns an entity's facts as rows of [relation, tail]."""
        return self.edges[self._by_head[[head]].indices, 1:]

    def neighbours(self, blanks: Sequence[Blank]) -> Array:
        """Says, as [blank, entity], whether a fact joins the entity to the blank's known entity."""
        joined = np.zeros((len(blanks), len(self.entities)), bool)
        for row, blank in zip(joined, blanks, strict=True):
            row[self.facts_of(blank.known)[:, 1]] = True
        return joined

    def matched(self) -> list[tuple[Blank, int, int]]:
        """Returns (blank, relation, answer) for each fact that directly answers a training sentence."""
        return [
            (blank, relation, answer)
            for blank, answer in train.blanks(self.numbered_sentences)
            if blank.asks_subject == patterns.is_question(blank.pattern)
            for relation, tail in self.facts_of(blank.known).tolist()
            if tail == answer
        ]

    @cached_property
    def _sentence_entities(self) -> set[int]:
        return {entity for each in self.numbered_sentences for entity in each[:2]}

    @cached_property
    def _by_head(self) -> sparse.csr_array:
        numbers = np.arange(len(self.edges))
        shape = len(self.entities), len(numbers)
        return sparse.csr_array((np.ones(len(numbers), bool), (self.edges[:, 0], numbers)), shape)


def one_hop(dataset: Dataset) -> System:
    """Returns the baseline that ranks the known entity's neighbours by their number of facts."""
    degrees = np.bincount(dataset.edges[:, 0], minlength=len(dataset.entities))
    return lambda blanks: np.where(dataset.neighbours(blanks), degrees, -np.inf)
