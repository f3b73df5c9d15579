"""Turns what the graph and the vectors say about a query's candidates into the ranker's inputs."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.scoring import half_square
from sensegraph.embeddings.fact_ranker import pool
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, frozen
from sensegraph.embeddings.fact_ranker.evidence_kernel import gather
from sensegraph.embeddings.fact_ranker.path_rules import PathRules
from sensegraph.embeddings.fact_ranker.relation_profiles import Profiles

CANDIDATES = 255
KNOWN_ANSWERS = 16
"""How many of a query's known answers each candidate's vector is compared with."""
FROM_VECTORS = 9
NONE = pool.COLUMNS + FROM_VECTORS
"""The feature that marks a query's last row, which stands for all entities that are not candidates."""
FEATURES = NONE + 1
CONTEXT = FEATURES + pool.QUERY_COLUMNS
KNOWN = FEATURES + pool.ANSWERS
"""Where a context has the logarithm of the number of known answers."""

# A column x enters as log(1 + x / unit), so that both its small and its large values can be told apart.
_UNITS = np.full(pool.COLUMNS, 0.02, np.float32)
_UNITS[[pool.PATH_CHANCE, pool.CONSTANT_MEAN, pool.CONSTANT_SQUARES, pool.REVERSE_SUM]] = 0.002
_UNITS[[pool.LIKE_ANSWERS, pool.REVERSE_MEAN, pool.WALK]] = 0.002
_UNITS[[*range(pool.WALK + 1, pool.PUSHED), pool.PULLED_WALK, pool.FAR_WALK]] = 0.0002
_UNITS[[pool.PATH_SCORE, pool.JOINED, pool.LINKED, pool.NAMED, pool.REVERSE_UNSEEN, pool.ANSWER_EDGES]] = 1
_UNITS[[pool.DEGREE, pool.RELATIONS, pool.FREQUENCY, pool.IS_HEAD]] = 1
_UNITS[[pool.REVERSE_VOTES, pool.BEST_FIT, pool.MEAN_FIT, pool.PROMISE]] = 0.3


class Batch(NamedTuple):
    """Some queries with their candidates. Each has one row more than candidates, which is marked `NONE`."""

    relations: Array
    candidates: Array
    """[query, row], with −1 where a row has no entity."""
    rows: Array
    """[query, row, feature]."""
    context: Array
    """For each query, the best value of each feature, and then the query's own columns."""
    offsets: Array
    """What is added to each row's score. It is −∞ for an empty row."""


@dataclass(frozen=True)
class Features:
    """A graph with its rules and vectors. Threads may share the object."""

    graph: Adjacency
    rules: PathRules
    profiles: Profiles
    vectors: Mapping[str, AnyArray]
    """TransE's tables `entity` and `relation`. The second has all relations, and then their inverses."""
    _local: threading.local = field(default_factory=threading.local, init=False)

    @property
    def relations(self) -> int:
        """The number of relations that facts have. Links and names in text come after them."""
        return len(self.rules.first_rule) // 2

    def of(self, queries: Array, given: Array | None = None) -> Batch:
        """Returns the candidates of rows of [entity, relation], and their features.

        Each row of `given` holds entities that must be among a query's candidates, padded with −1.
        """
        if not hasattr(self._local, "pool"):
            self._local.pool = pool.Pool.of(self.graph, len(self.profiles.sizes))
        count, queries = len(queries), np.ascontiguousarray(queries, np.int32)
        candidates, known = (np.full((count, width), -1, np.int32) for width in (CANDIDATES, KNOWN_ANSWERS))
        if given is not None:
            candidates[:, : given.shape[1]] = given
        evidence = np.zeros((count, CANDIDATES, pool.COLUMNS), np.float32)
        of_query = np.zeros((count, pool.QUERY_COLUMNS), np.float32)
        arrays = self._local.pool, candidates, evidence, of_query, known
        gather(self.graph, self.rules, self.profiles, frozen(queries), *arrays)
        # A small graph fills few of the rows.
        width = max(int((candidates >= 0).sum(axis=1).max(initial=0)), 1)
        candidates, evidence = candidates[:, :width], evidence[:, :width]
        rows = np.zeros((count, width + 1, FEATURES), np.float32)
        rows[:, :-1, : pool.COLUMNS], rows[:, -1, NONE] = np.log1p(evidence / _UNITS), 1
        rows[:, :-1, pool.COLUMNS : NONE] = self._from_vectors(queries, candidates, known)
        is_empty = np.pad(candidates < 0, ((0, 0), (0, 1)))
        # An empty row repeats the first, which changes no best value.
        best = np.where(is_empty[:, :-1, None], rows[:, :1], rows[:, :-1]).max(axis=1)
        return Batch(
            queries[:, 1],
            np.pad(candidates, ((0, 0), (0, 1)), constant_values=-1),
            rows,
            np.concatenate([best, np.log(of_query + 0.1)], axis=1),
            np.where(is_empty, -np.inf, 0).astype(np.float32),
        )

    def translations(self, relations: Array) -> Array:
        """Returns the vectors of some relations with their directions."""
        return self.vectors["relation"][relations // 2 + relations % 2 * self.relations]

    def points(self, entities: Array) -> Array:
        """Returns the vectors of an array of entities. Those of −1 are arbitrary."""
        rows, places = np.unique(entities.clip(0), return_inverse=True)
        points: Array = self.vectors["entity"][rows].astype(np.float32)[places.reshape(entities.shape)]
        return points

    def _from_vectors(self, queries: Array, candidates: Array, known: Array) -> Array:
        """Returns TransE's score both ways, and how like the head and the known answers a candidate is."""
        rivals = self.profiles.common[queries[:, 1] ^ 1]
        tails, others = self.points(candidates), self.points(np.hstack([queries[:, :1], rivals, known]))
        head, back = others[:, :1], self.translations(queries[:, 1] ^ 1)[:, None]
        ahead = head + self.translations(queries[:, 1])[:, None]
        # From a candidate, the inverse relation may lead to the head or to one of its commonest answers.
        targets = np.hstack([ahead, others[:, : 1 + rivals.shape[1]] - back])
        alike = np.hstack([head, others[:, 1 + rivals.shape[1] :] * (known >= 0)[..., None]])
        squares = np.einsum("qcd,qcd->qc", tails, tails)
        tails = tails.transpose(0, 2, 1)
        scores = targets @ tails - half_square(targets)[..., None] - squares[:, None] / 2
        forward, backward, lengths = scores[:, 0], scores[:, 1], np.sqrt(squares) + 1e-6
        cosines = alike / (np.linalg.norm(alike, axis=2, keepdims=True) + 1e-6) @ tails / lengths[:, None]
        ahead_of_head = np.exp((scores[:, 2:] - backward[:, None]).clip(-30, 30)) * (rivals >= 0)[..., None]

        def behind_best(values: Array) -> Array:
            behind: Array = values - np.where(candidates < 0, values[:, :1], values).max(
                axis=1, keepdims=True
            )
            return behind

        columns = (
            *(forward, backward, behind_best(forward), behind_best(backward)),
            np.log1p(ahead_of_head.sum(axis=1)),
            *(lengths, cosines[:, 0], cosines[:, 1:].max(axis=1)),
            cosines[:, 1:].sum(axis=1) / (known >= 0).sum(axis=1, keepdims=True).clip(1),
        )
        return np.stack(columns, axis=2).clip(-1000, 1000)
