"""A trained model of missing facts, as a run's state holds it."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.rules import Rule
from sensegraph.core.scoring import ranks
from sensegraph.core.settings import CORES
from sensegraph.core.vectors import unpack_keys
from sensegraph.embeddings.fact_ranker import adjacency
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, both_ways, frozen
from sensegraph.embeddings.fact_ranker.explanations import FROM_ARTICLES, Explainer
from sensegraph.embeddings.fact_ranker.features import Features
from sensegraph.embeddings.fact_ranker.network import sigmoid
from sensegraph.embeddings.fact_ranker.path_rules import PathRules
from sensegraph.embeddings.fact_ranker.ranker import MISSING_SHARE, Ranker
from sensegraph.embeddings.fact_ranker.relation_profiles import Profiles
from sensegraph.embeddings.fact_ranker.threads import in_batches

_PARTS = {"graph.": Adjacency, "rules.": PathRules, "profiles.": Profiles}
_RANKER = "ranker."
_OTHERS = ("entities", "relations", "entity", "relation", "log_odds", "constant_rules")
TABLE = "entity"
"""The one array that may stay on disk."""


class Ranked(NamedTuple):
    """How some triples fared."""

    rank: Array
    """For each triple's tail and then each one's head, its rank among the wrong answers."""
    top_score: Array
    """For each distinct query, the score of its top prediction."""
    is_top_right: Array


class FactRanker:
    """Numbers entities and relations by their places in `entities` and `relations`.

    A query is a row of [entity, relation], whose relation has a direction as in `adjacency`. Threads may
    share the object.
    """

    def __init__(self, state: Mapping[str, AnyArray]) -> None:
        self._state = state
        self.entities, self.relations = PackedKeys(state["entities"][:]), unpack_keys(state["relations"][:])
        graph, rules, profiles = (
            kind._make(frozen(state[part + name][:]) for name in kind._fields)  # type: ignore[attr-defined]
            for part, kind in _PARTS.items()
        )
        self.features = Features(
            graph, rules, profiles, {TABLE: state[TABLE], "relation": state["relation"][:]}
        )
        self.ranker = self.ranker_of(state)
        self.explainer = Explainer(self.features, self.entities, self.relations)

    @staticmethod
    def arrays(features: Features, ranker: Ranker) -> dict[str, Array]:
        """Returns the arrays that a state needs besides the vectors' own."""
        parts = [each._asdict() for each in (features.graph, features.rules, features.profiles)]
        named = zip((*_PARTS, _RANKER), (*parts, ranker.arrays()), strict=True)
        return {prefix + name: array for prefix, part in named for name, array in part.items()}

    @staticmethod
    def reads(name: str) -> bool:
        """Says whether queries need this array of a state."""
        return name in _OTHERS or name.startswith((*_PARTS, _RANKER))

    @staticmethod
    def ranker_of(state: Mapping[str, AnyArray]) -> Ranker:
        names = (name for name in state if name.startswith(_RANKER))
        return Ranker.of({name.removeprefix(_RANKER): np.asarray(state[name][:]) for name in names})

    def use(self, graph: Adjacency) -> None:
        """Makes the model rank from other edges between the same entities."""
        self.features = replace(self.features, graph=graph)

    def number(self, id: str) -> int:
        """Returns an entity's number, or −1. The ids are sorted, so this needs no index."""
        at = bisect_left(self.entities, id)
        return at if at < len(self.entities) and self.entities[at] == id else -1

    def known(self, entity: int, relation: int) -> Array:
        return self.features.graph.neighbours(entity, relation)

    def chance(self, head: int, tail: int) -> float:
        """Returns the probability that a fact is missing between any two entities with so many edges."""
        graph = self.features.graph
        degrees = (np.ptp(graph.first_edge[graph.first_row[each : each + 2]]) for each in (head, tail))
        return MISSING_SHARE * math.prod(map(float, degrees)) / len(graph.neighbour)

    def likely_relations(self, entity: int, backward: bool) -> Array:
        """Returns the relations that an entity may well have, as their head or else as their tail."""
        own = self.features.graph.relations_of(entity)
        likely = self.features.profiles.likely_relations(own, 2 * len(self.relations))
        chosen: Array = likely[likely % 2 == backward]
        return chosen

    def scored(
        self, queries: Array, asked: bool, given: Array | None = None, task: str | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yields each query's candidates, with the probability of each. The `given` ones come first.

        `Ranker.probabilities` explains `asked`. With a `task`, the progress is shown.
        """
        return self._scored(self.features, queries, asked, given, task)

    def ranked(self, triples: Array, others: Array, task: str | None = None) -> Ranked:
        """Ranks the ends of rows of [head, relation, tail], filtering out these and the `others`.

        Any of them that the graph holds are hidden from it. Entities that are no candidates tie last.
        """
        features, answers = self._without(triples), both_ways(triples)
        queries, query_of = np.unique(answers[:, :2], axis=0, return_inverse=True)
        cases = np.split(np.argsort(query_of), np.cumsum(np.bincount(query_of))[:-1])
        true = np.unique(np.concatenate([answers, both_ways(others)]), axis=0)
        codes, wanted = (each[:, 0].astype(np.int64) << 32 | each[:, 1] for each in (true, queries))
        found = Ranked(np.empty(len(answers)), np.zeros(len(queries)), np.zeros(len(queries), bool))
        for at, (candidates, scores) in enumerate(self._scored(features, queries, True, None, task)):
            right = true[slice(*codes.searchsorted([wanted[at], wanted[at] + 1])), 2]
            wrong = scores[~np.isin(candidates, right)]
            filtered = len(np.union1d(right, features.graph.neighbours(*queries[at])))
            own = ((candidates == answers[cases[at], 2:]) * scores).sum(axis=1)
            table = np.column_stack([own, np.broadcast_to(wrong, (len(own), len(wrong)))])
            last = (len(wrong) + len(self.entities) - filtered + 2) / 2
            found.rank[cases[at]] = np.where(own > 0, ranks(table, np.zeros(len(own), int)), last)
            found.top_score[at] = table.max()
            found.is_top_right[at] = own.max() > wrong.max(initial=0)
        return found

    def rules(self) -> Iterator[Rule]:
        return self.explainer.rules(self._state["constant_rules"][:])

    def least_likely(
        self, count: int, entity: int = -1, relations: Sequence[int] = ()
    ) -> tuple[Array, Array]:
        """Returns the stored facts that look least likely, and their probabilities.

        They may be limited to those of an entity, and to those of some relations.
        """
        facts, odds, first = np.empty((0, 3), np.int32), np.empty(0, np.float32), 0
        for chunk in self.features.graph.triples(len(self.relations)):
            own, first = self._state["log_odds"][first : first + len(chunk)], first + len(chunk)
            kept = np.isin(chunk[:, 1], relations) if relations else np.ones(len(chunk), bool)
            kept &= (chunk[:, ::2] == entity).any(axis=1) | (entity < 0)
            facts, odds = np.concatenate([facts, chunk[kept]]), np.concatenate([odds, own[kept]])
            lowest = np.argsort(odds, kind="stable")[:count]
            facts, odds = facts[lowest], odds[lowest]
        return facts, sigmoid(odds.astype(np.float64))

    def _scored(
        self, features: Features, queries: Array, asked: bool, given: Array | None, task: str | None
    ) -> Iterator[tuple[Array, Array]]:
        def work(part: slice) -> list[tuple[Array, Array]]:
            batch = features.of(queries[part], None if given is None else given[part])
            rows = zip(batch.candidates, self.ranker.probabilities(batch, asked), strict=True)
            return [(candidates[candidates >= 0], scores[candidates >= 0]) for candidates, scores in rows]

        return chain.from_iterable(in_batches(work, len(queries), CORES, task))

    def _without(self, triples: Array) -> Features:
        graph = self.features.graph
        if not adjacency.holds(graph, triples).any():
            return self.features
        edges = np.concatenate(list(graph.triples(len(self.relations) + len(FROM_ARTICLES))))
        kept = np.delete(edges, adjacency.places(edges, triples), axis=0)
        return replace(self.features, graph=adjacency.build(kept, graph.entities))
