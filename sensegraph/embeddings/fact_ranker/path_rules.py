"""Learns path rules of one to three steps, such as nationality(X, Y) ← born in(X, A), located in(A, Y).

Bodies are proposed by the paths that join the ends of a sample of a relation's facts. Each is then counted
on a sample of the relation's heads. A prediction counts only for a head that has the relation at all, since
the graph says nothing about the others (the partial completeness assumption, Galárraga et al. 2013).
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.core.progress import progress
from sensegraph.core.rules import SMOOTHING
from sensegraph.embeddings.fact_ranker import path_kernels
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, frozen
from sensegraph.embeddings.fact_ranker.path_kernels import MOST_PATHS, NO_STEP

FEWEST_HITS, LEAST_CONFIDENCE = 2, 0.005
FACTS, HEADS, FIRST_HEADS = 30_000, 150_000, 40
"""How many facts propose bodies, and how many heads they are counted on. The relations share them."""
FEWEST_FACTS, MOST_FACTS, FEWEST_HEADS, MOST_HEADS = 30, 1500, 100, 4000
PASSES, STEPS = 2, 150_000
"""Weights are fitted in so many passes over the heads, unless the relations would take more steps in all."""
PROPOSED = 3
"""This many times as many bodies as are kept are first counted on `FIRST_HEADS` heads."""


class PathRules(NamedTuple):
    """The rules of each relation and direction, the most confident first."""

    first_rule: Array
    """For each relation, and one more, where its rules begin."""
    body: Array
    counts: Array
    """Rows of [hits, predictions]."""
    weights: Array
    """What `path_kernels.fit_weights` found."""


def confidence(hits: Array, predictions: Array) -> Array:
    ratios: Array = hits / (predictions + SMOOTHING)
    return ratios


def learn(graph: Adjacency, relations: int, most: int, seed: int, workers: int) -> PathRules:
    """Returns at most `most` rules for each direction of the first `relations` relations."""
    learner = _Learner(graph, relations, most, seed)
    found: list[tuple[Array, Array, Array]] = []
    with ThreadPoolExecutor(workers) as pool, progress("learn rules", relations, " relations") as advance:
        for both in pool.map(learner.rules, range(relations)):
            found += both
            advance(1)
    body, counts, weights = (np.concatenate(each) for each in zip(*found, strict=True))
    first_rule = np.cumsum([0, *(len(each) for each, *_ in found)], dtype=np.int32)
    return PathRules(*map(frozen, (first_rule, body, counts, weights)))


class _Scratch(threading.local):
    def __init__(self, entities: int) -> None:
        self.marks, self.bodies = np.zeros(entities, np.int32), np.empty((MOST_PATHS, 3), np.int32)
        self.ends, self.chances = np.empty(MOST_PATHS, np.int32), np.empty(MOST_PATHS, np.float32)


class _Learner:
    def __init__(self, graph: Adjacency, relations: int, most: int, seed: int) -> None:
        self._graph, self._most, self._seed, self._scratch = graph, most, seed, _Scratch(graph.entities)
        self._rows = np.argsort(graph.relation, kind="stable").astype(np.int32)
        self._first = np.cumsum([0, *np.bincount(graph.relation, minlength=2 * relations)])
        self._facts = int(np.clip(FACTS // relations, FEWEST_FACTS, MOST_FACTS))
        self._heads = int(np.clip(HEADS // (2 * relations), FEWEST_HEADS, MOST_HEADS))
        self._steps = max(STEPS // (2 * relations), FEWEST_HEADS)

    def rules(self, relation: int) -> list[tuple[Array, Array, Array]]:
        """Returns the bodies, counts and weights of a relation's rules, and then those of its inverse."""
        random = np.random.default_rng([self._seed, relation])
        sides = [self._sample(2 * relation + side, random) for side in range(2)]
        found = [self._bodies(2 * relation + side, *sides[side], random) for side in range(2)]
        return [
            self._best(2 * relation + side, sides[side][1], self._proposed(found[side], found[1 - side]))
            for side in range(2)
        ]

    def _sample(self, asked: int, random: np.random.Generator) -> tuple[Array, Array]:
        """Returns some of a relation's rows in random order, and their entities."""
        rows = self._rows[self._first[asked] : self._first[asked + 1]]
        rows = random.choice(rows, min(len(rows), self._heads), replace=False)
        return rows, self._graph.owners(rows)

    def _bodies(
        self, asked: int, rows: Array, heads: Array, random: np.random.Generator
    ) -> tuple[Array, Array]:
        """Returns the body of each path that was found for a sample of facts, and the path's chance."""
        graph, scratch = self._graph, self._scratch
        starts, sizes = graph.first_edge[rows], graph.first_edge[rows + 1] - graph.first_edge[rows]
        ends = np.cumsum(sizes)
        facts = random.choice(sizes.sum(), min(sizes.sum(), self._facts // 2), replace=False)
        places = ends.searchsorted(facts, "right")
        tails = graph.neighbour[(starts + sizes - ends)[places] + facts]
        bodies, chances = [scratch.bodies[:0]], [scratch.chances[:0]]
        for head, tail in zip(heads[places].tolist(), tails.tolist(), strict=True):
            count = path_kernels.find_bodies(
                graph, head, asked, tail, scratch.marks, scratch.bodies, scratch.chances
            )
            bodies.append(scratch.bodies[:count].copy())
            chances.append(scratch.chances[:count].copy())
        return np.concatenate(bodies), np.concatenate(chances)

    def _proposed(self, own: tuple[Array, Array], of_inverse: tuple[Array, Array]) -> Array:
        """Returns the bodies along which a random walk most often joins the ends of a fact."""
        bodies = np.concatenate([own[0], reversed_bodies(of_inverse[0])])
        codes = (bodies.astype(np.int64) + 1) @ [1 << 42, 1 << 21, 1]
        _, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
        merit = np.bincount(places, np.sqrt(np.concatenate([own[1], of_inverse[1]]).clip(max=1)))
        # A short body is cheap to count, and few of its paths are found beside the many long ones.
        merit = merit * np.where(bodies[firsts, 2] == NO_STEP, 4, 1)
        proposed: Array = bodies[firsts[np.argsort(-merit, kind="stable")[: PROPOSED * self._most]]]
        return proposed

    def _best(self, asked: int, heads: Array, bodies: Array) -> tuple[Array, Array, Array]:
        """Counts the bodies on a few heads. The better ones are counted on the rest too, and weighed."""
        counts, first = np.zeros((len(bodies), 2), np.int64), max(FIRST_HEADS, len(heads) // 8)
        self._run(path_kernels.count_rules, asked, heads[:first], bodies, counts)
        # A rule is worth most if it is both confident and often of use.
        worth = confidence(*counts.T) * np.sqrt(counts[:, 0])
        kept = np.argsort(-worth, kind="stable")[: self._most]
        bodies, counts = bodies[kept], counts[kept]
        self._run(path_kernels.count_rules, asked, heads[first:], bodies, counts)
        ratios = confidence(*counts.T)
        order = np.argsort(-ratios, kind="stable")
        order = order[(counts[order, 0] >= FEWEST_HITS) & (ratios[order] >= LEAST_CONFIDENCE)]
        weights, passes = np.zeros((len(order), 3), np.float32), np.tile(heads, PASSES)[: self._steps]
        self._run(path_kernels.fit_weights, asked, passes, bodies[order], weights)
        return bodies[order], counts[order], weights

    def _run(self, kernel: Callable[..., None], asked: int, heads: Array, bodies: Array, out: Array) -> None:
        scratch = self._scratch
        kernel(self._graph, heads, asked, frozen(bodies), scratch.marks, scratch.ends, scratch.chances, out)


def reversed_bodies(bodies: Array) -> Array:
    """Returns the bodies that lead from the other end."""
    places = (bodies != NO_STEP).sum(axis=1, keepdims=True) - 1 - np.arange(3)
    return np.where(places < 0, NO_STEP, np.take_along_axis(bodies, places, axis=1) ^ 1).astype(np.int32)
