"""Fits the weights in `sensegraph/completion/weights.py`, and prints them.

    python -m benchmarks.wordings.fit DATA --home DIR

It RESETS the home. It uses the validation wordings, SPADES's validation sentences and FreebaseQA's training
questions. Where the graph holds sentences, they are SPADES's training sentences and three fifths of those
questions, and only the other questions are fitted on.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sensegraph
from benchmarks.wordings import cases
from benchmarks.wordings.cases import Asked, X
from benchmarks.wordings.log_linear import Case, fit
from sensegraph.captions import BACKWARD
from sensegraph.completion import entity_ranker, weights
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


def of_own_graphs(graph: sensegraph.Graph, data: Path) -> Iterator[tuple[World, list[Question]]]:
    """Yields each user's schema with its own and other wordings, and again with sentences for names."""
    graphs = cases.own_graphs(data, "valid")
    for number, own in enumerate(graphs):
        cases.build(graph, own.facts)
        world, rng = World(graph, own.facts), random.Random(number)
        strange = [
            Asked(rng.choice(own.asked).relation, each.wording)
            for each in rng.sample(graphs[number - 2].asked, 15)
        ]
        yield world, [*world.worded(own.asked), *world.worded(strange, answerable=False)]

        codes = {name: f"r{at}" for at, name in enumerate(sorted({each.relation for each in own.facts}))}
        codes |= {BACKWARD + name: BACKWARD + code for name, code in codes.items()}
        facts = [each._replace(relation=codes[each.relation]) for each in own.facts]
        asked = [each._replace(relation=codes[each.relation]) for each in own.asked]
        cases.build(graph, facts)
        graph.load(
            "sentences",
            [line for each in asked for line in _labelled(each, cases.answers(facts))],
            source=cases.SOURCE,
        )
        world = World(graph, facts)
        yield world, list(world.worded(asked))[::2]


def _labelled(asked: Asked, answers: cases.Answers) -> Iterator[dict[str, object]]:
    for entity, right in sorted(answers[asked.relation].items())[:8]:
        text = X.sub(entity, asked.wording).replace("___", answer := min(right))
        spans = [[text.find(each), text.find(each) + len(each), each] for each in (entity, answer)]
        if "___" in asked.wording:
            yield dict(zip(("text", "subject", "object"), (text, *sorted(spans)), strict=True))
        else:
            yield {"question": text, "topic": spans[0], "answers": [answer]}


def fitted(
    worlds: list[World], texts: list[list[Question]], own: list[tuple[World, list[Question]]], data: Path
) -> dict[str, dict[str, float]]:
    """`worlds` are FB15k-237 without and with sentences, and `texts` the labelled ones of each."""
    asked, unanswerable = (cases.wordings(data, name) for name in ("valid", "valid-unanswerable"))
    # FB15k-237 has no dates.
    swaps = ("Where ", "When "), ("Where ", "In what year ")
    unanswerable += [
        each._replace(wording=each.wording.replace(*swap, 1))
        for swap in swaps
        for each in asked
        if each.wording.startswith(swap[0])
    ]
    worded = [[*each.worded(asked), *each.worded(unanswerable, answerable=False)] for each in worlds]
    relations = [
        world.of_relations(question, 0.5)
        for world, *groups in zip(worlds, worded, texts, strict=True)
        for group in groups
        for question in group
    ]
    relations += [world.of_relations(question) for world, questions in own for question in questions]
    found = {"RELATION": fit(relations, 3e-4)}
    weights.RELATION = found["RELATION"]
    for suffix, world, plain, labelled in zip(("", "_WITH_SENTENCES"), worlds, worded, texts, strict=True):
        rng = np.random.default_rng(0)
        ranked = [each for each in [*labelled, *plain[::17]] if each.right and not each.hidden]
        found["ENTITY" + suffix] = entity = fit([world.of_entities(each, rng) for each in ranked], 1e-3, 1e-5)
        doubtful = [each for each in plain if not each.right or each.hidden][::2]
        sure = [
            case for each in [*labelled, *doubtful, *plain[::5]] for case in world.of_confidence(each, entity)
        ]
        for small, questions in () if suffix else own:
            sure += [case for each in questions[::2] for case in small.of_confidence(each, entity)]
        found["CONFIDENCE" + suffix] = fit(sure, 1e-3)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", required=True)
    arguments = parser.parse_args()
    data, sentences = arguments.data, arguments.data / "sentences"
    with sensegraph.connect(arguments.home) as graph:
        own, facts = list(of_own_graphs(graph, data)), cases.freebase(data)
        cases.build(graph, facts, data)
        bare = World(graph, facts)
        lines = (sentences / "freebaseqa-train.jsonl").read_text("utf-8").splitlines(keepends=True)
        for name, is_loaded in (("loaded", True), ("held-out", False)):
            chosen = (line for number, line in enumerate(lines, 1) if (number % 5 >= 2) == is_loaded)
            (graph.home / f"{name}.jsonl").write_text("".join(chosen), "utf-8")
        graph.load("sentences", [sentences / "spades-train.jsonl", graph.home / "loaded.jsonl"])
        graph.train("transfer", workers=1)
        taught = World(graph, facts)
        texts = [
            [*world.labelled(questions), *world.labelled(sentences / "spades-valid.jsonl")]
            for world, questions in (
                (bare, sentences / "freebaseqa-train.jsonl"),
                (taught, graph.home / "held-out.jsonl"),
            )
        ]
        for name, values in fitted([bare, taught], texts, own, data).items():
            print(name, "=", json.dumps(values, indent=4))


if __name__ == "__main__":
    main()
