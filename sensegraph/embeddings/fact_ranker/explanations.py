"""Says why a fact is likely: by the rules that predict it, each with a path in the graph."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sensegraph.captions import BACKWARD, LINK, NAMED
from sensegraph.core.disk_array import Array
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.records import Route
from sensegraph.core.rules import Rule
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, both_ways, frozen
from sensegraph.embeddings.fact_ranker.constant_kernels import best_rules
from sensegraph.embeddings.fact_ranker.features import Features
from sensegraph.embeddings.fact_ranker.path_kernels import MOST_PATHS, NO_STEP, find_paths
from sensegraph.embeddings.fact_ranker.path_rules import confidence

FROM_ARTICLES = (LINK, NAMED)
"""The relations that follow those of the facts."""
REASONS = 3
SAMPLED_FACTS, MOST_SAMPLED = 40, 10_000
FEWEST_HITS, LEAST_CONFIDENCE = 3, 0.2
"""A rule with a constant is listed if it is the best for a sampled fact, and is this good."""


class Explanation(NamedTuple):
    rule: Rule
    path: Route
    """It leads from the fact's head to its tail. For a rule with a constant, it passes that constant and
    another entity for which the rule holds."""


class Explainer:
    def __init__(self, features: Features, entities: PackedKeys, relations: list[str]) -> None:
        self._graph, self._rules, self._entities = features.graph, features.rules, entities
        self._ids = [mark + id for id in (*relations, *FROM_ARTICLES) for mark in ("", BACKWARD)]
        self._of_edges = self._ids.index(NAMED, 2 * len(relations))
        """The relations below this number are edges in the graph, which a name in a text is not."""

    def explanations(self, given: int, asked: int, answer: int) -> list[Explanation]:
        """Returns the most confident rules that lead from the given entity to an answer."""
        found = self._of_paths(given, asked, answer) or self._of_paths(answer, asked ^ 1, given)
        triples = np.array([[given, asked, answer], [answer, asked ^ 1, given]], np.int32)
        for row in _constant_rules(self._graph, triples, self._of_edges).tolist():
            start, relation, end, body, constant, _, _, other = row
            path = self._route(relation, [body, body ^ 1, relation], [start, constant, other, end])
            found.append(Explanation(self._constant_rule(row), path))
        return sorted(found, key=lambda each: -each.rule.confidence)[:REASONS]

    def rules(self, with_constants: Array) -> Iterator[Rule]:
        """Yields all path rules, and then those of `typical_constant_rules`."""
        for asked in range(len(self._rules.first_rule) - 1):
            for rule in range(*self._rules.first_rule[asked : asked + 2]):
                yield self._path_rule(asked, rule)
        yield from map(self._constant_rule, with_constants.tolist())

    def _of_paths(self, given: int, asked: int, answer: int) -> list[Explanation]:
        rules = np.arange(*self._rules.first_rule[asked : asked + 2])
        rules = rules[(self._rules.body[rules] < self._of_edges).all(axis=1)]
        out = np.empty((REASONS, 3), np.int32)
        count = find_paths(self._graph, given, frozen(self._rules.body[rules]), answer, MOST_PATHS, out)
        found = []
        for place, *between in out[:count].tolist():
            entities = [given, *(each for each in between if each >= 0), answer]
            path = self._route(asked, self._rules.body[rules[place]].tolist(), entities)
            found.append(Explanation(self._path_rule(asked, rules[place]), path))
        return found

    def _steps(self, asked: int, body: list[int]) -> list[str]:
        """Returns the ids of a body's relations, in the direction from the fact's head to its tail."""
        steps = [each for each in body if each != NO_STEP]
        return (
            [self._ids[each ^ 1] for each in steps[::-1]]
            if asked % 2
            else [self._ids[each] for each in steps]
        )

    def _route(self, asked: int, body: list[int], entities: list[int]) -> Route:
        ids = [self._entities[each] for each in entities]
        return Route(self._steps(asked, body), ids[::-1] if asked % 2 else ids)

    def _path_rule(self, asked: int, rule: int) -> Rule:
        steps, counts = self._steps(asked, self._rules.body[rule].tolist()), self._rules.counts[rule].tolist()
        return Rule(self._ids[asked & ~1], "head" if asked % 2 else "tail", steps, None, None, *counts)

    def _constant_rule(self, row: list[int]) -> Rule:
        _, asked, answer, body, constant, hits, predictions, _ = row
        ids = self._entities[constant], self._entities[answer]
        return Rule(
            self._ids[asked & ~1], "head" if asked % 2 else "tail", [self._ids[body]], *ids, hits, predictions
        )


def typical_constant_rules(features: Features, facts: Array, seed: int) -> Array:
    """Returns good rules with a constant for each relation. There are far too many to list them all."""
    order = np.random.default_rng(seed).choice(len(facts), min(len(facts), 100 * MOST_SAMPLED), replace=False)
    order = order[np.argsort(facts[order, 1], kind="stable")]
    relations = facts[order, 1]
    quota = max(SAMPLED_FACTS, MOST_SAMPLED // features.relations)
    sample = facts[order[np.arange(len(order)) - relations.searchsorted(relations) < quota]]
    found = _constant_rules(features.graph, both_ways(sample), 2 * features.relations + 2)
    found = found[(found[:, 5] >= FEWEST_HITS) & (confidence(found[:, 5], found[:, 6]) >= LEAST_CONFIDENCE)]
    distinct: Array = found[np.unique(found[:, 1:5], axis=0, return_index=True)[1]]
    return distinct


def _constant_rules(graph: Adjacency, triples: Array, relations: int) -> Array:
    """Returns each triple that has such a rule, followed by what `best_rules` says of it."""
    out = np.full((len(triples), 5), -1, np.int32)
    best_rules(graph, frozen(triples), relations, out)
    found: Array = np.hstack([triples, out])[out[:, 0] >= 0]
    return found
