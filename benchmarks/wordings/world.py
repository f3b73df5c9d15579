"""Turns wordings and labelled texts into the cases that the weights are fitted on."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sensegraph
from benchmarks.wordings import cases
from benchmarks.wordings.cases import Asked, X
from benchmarks.wordings.log_linear import Case
from sensegraph.captions import BACKWARD
from sensegraph.completion import entity_ranker
from sensegraph.completion.entity_features import Reading
from sensegraph.completion.plain_answers import PLAIN
from sensegraph.core.records import Blank, Triple
from sensegraph.core.vectors import Array
from sensegraph.embeddings.path_ranker.features import relation_rows
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.sentences_jsonl import read_lines
from sensegraph.text import patterns

ENTITIES, NEAR, OTHERS = 4, 400, 300
"""How many entities each wording is asked of, and how many of a text's wrong answers are sampled."""


class Question(NamedTuple):
    blank: Blank
    right: list[int]
    hidden: frozenset[tuple[int, int]] = frozenset()
    """The known entity's facts that are taken out, each as a directed relation and a neighbour."""
    is_plain: bool = False
    """Whether one of the known entity's relations answers it."""


class World:
    """A trained graph whose facts are in memory, so that some can be hidden from a question."""

    def __init__(self, graph: sensegraph.Graph, facts: list[Triple]) -> None:
        self.scorer = graph._completer().scorer
        self.predictor, self.answers = self.scorer.predictor, cases.answers(facts)
        self.rows, self.relations = (
            dict(self.predictor.rows),
            relation_rows(self.predictor.knowledge.relations),
        )
        edges = defaultdict(list)
        for name, by_entity in self.answers.items():
            for entity, others in by_entity.items():
                edges[self.rows[entity]] += [(self.relations[name], self.rows[each]) for each in others]
        self._edges = [np.array(sorted(edges[row]), np.int64).reshape(-1, 2) for row in range(len(self.rows))]
        self.predictor.knowledge.adjacent = lambda rows: [self._edges[row] for row in rows]

    def facts(self, question: Question) -> Array:
        own = self._edges[question.blank.known]
        return (
            own[[each not in question.hidden for each in map(tuple, own.tolist())]]
            if question.hidden
            else own
        )

    def read(self, question: Question) -> Reading:
        known = question.blank.known
        whole, self._edges[known] = self._edges[known], self.facts(question)
        reading = self.scorer.read(question.blank, self.predictor.knowledge.paths(known))
        self._edges[known] = whole
        return reading

    def worded(self, asked: Sequence[Asked], answerable: bool = True) -> Iterator[Question]:
        """Yields each wording for a few entities, and for every other one again without the fact."""
        for relation, wording in asked:
            known, blank = X.search(wording).span(), wording.find("___")  # type: ignore[union-attr]
            spans = sorted([known, (blank, blank + 3)]) if blank >= 0 else [None, known]
            pattern, entities = patterns.make(wording, *spans), sorted(self.answers[relation])
            ways = [self.relations[sign + relation.removeprefix(BACKWARD)] for sign in ("", BACKWARD)]
            for at, entity in enumerate(
                random.Random(wording).sample(entities, min(ENTITIES, len(entities)))
            ):
                right = (
                    sorted(self.rows[each] for each in self.answers[relation][entity]) if answerable else []
                )
                yield (
                    whole := Question(
                        Blank(self.rows[entity], pattern, blank < known[0]), right, is_plain=answerable
                    )
                )
                if answerable and at % 2:
                    yield Question(
                        whole.blank, right, frozenset((way, each) for way in ways for each in right)
                    )

    def labelled(self, path: Path) -> Iterator[Question]:
        """Yields a file's questions and both blanks of its sentences, and a fifth again without the fact."""
        for number, line in enumerate(read_lines(InputFile(path))):
            if not all(key in self.rows for each in line for key in each[:2]):
                continue
            object, pattern, subjects = (
                self.rows[line[0].object],
                line[0].pattern,
                [self.rows[each.subject] for each in line],
            )
            asked = [Question(Blank(object, pattern, True), subjects)]
            if not patterns.is_question(pattern):
                asked.append(Question(Blank(subjects[0], pattern, False), [object]))
            for each in (each for each in asked if each.blank.known not in each.right):
                yield each
                hidden = frozenset((way, row) for way, row in self.facts(each).tolist() if row in each.right)
                if hidden and number % 5 == 0:
                    yield each._replace(hidden=hidden)

    def of_relations(self, question: Question, weight: float = 1) -> Case:
        facts = self.facts(question)
        _, fit = self.scorer.word_fit(question.blank, facts)
        names = self.predictor.knowledge.names.find(patterns.masked(question.blank.pattern))
        own, which = np.unique(facts[:, 0], return_inverse=True)
        relations, features = self.scorer.matcher.features(fit, own, sum(each.proper for each in names))
        right = np.full(len(relations), float(not question.is_plain))
        right[relations.searchsorted(own)] = np.bincount(
            which, np.isin(facts[:, 1], question.right)
        ) / np.bincount(which)
        return Case(features, right, float(not question.is_plain), weight=weight)

    def table(self, reading: Reading) -> tuple[dict[str, Array], Array | None]:
        ranked = self.predictor.ranked(reading.case)[0] if self.predictor.has_sentences else None
        table: dict[str, Array] = defaultdict(lambda: np.zeros(len(self.rows), np.float32))
        for name, rows, values in self.scorer.ranker.features(reading, ranked):
            table[name][rows] += values
        return table, ranked

    def of_entities(self, question: Question, rng: np.random.Generator) -> Case:
        """Returns the right entities, those with the largest features, and a weighted sample of the rest."""
        table, _ = self.table(self.read(question))
        promise = sum((each - each.mean()) / (each.std() + 0.1) for each in table.values())
        order = np.argsort(-promise)
        order = order[~np.isin(order, [question.blank.known, *question.right])]
        rows = np.concatenate([question.right, order[:NEAR], rng.choice(order[NEAR:], OTHERS, replace=False)])
        offsets = np.where(
            np.arange(len(rows)) >= len(rows) - OTHERS, np.log((len(order) - NEAR) / OTHERS), 0
        )
        right = np.arange(len(rows)) < len(question.right)
        return Case({name: each[rows] for name, each in table.items()}, 1.0 * right, offsets=offsets)

    def of_confidence(self, question: Question, entity_weights: dict[str, float]) -> Iterator[Case]:
        """Yields whether the first ranked entity is right, unless a plain answer comes before it."""
        reading = self.read(question)
        if reading.choice.chances[reading.choice.has_facts].max(initial=0) < PLAIN:
            table, ranked = self.table(reading)
            scores = sum(entity_weights[name] * each for name, each in table.items())
            scores = self.predictor.normalised(scores, question.blank.known)
            evidence = entity_ranker.evidence(reading, scores, ranked)
            # The vectors have seen a hidden fact, so a right guess at it would flatter them.
            right = int(scores.argmax()) in question.right and not question.hidden
            yield Case(
                {name: np.array([1.0 * each]) for name, each in evidence.items()},
                np.array([1.0 * right]),
                1.0 - right,
            )
