"""Makes the ranker's examples from facts that the graph, its rules and its vectors have not seen."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.storage import Storage
from sensegraph.embeddings.fact_ranker import pool
from sensegraph.embeddings.fact_ranker.adjacency import both_ways
from sensegraph.embeddings.fact_ranker.features import CANDIDATES, FEATURES, Batch, Features
from sensegraph.embeddings.fact_ranker.network import Examples
from sensegraph.embeddings.fact_ranker.ranker import Gaps
from sensegraph.embeddings.fact_ranker.threads import QUERIES_AT_ONCE, in_batches

ROWS = 64
"""The ranker learns from this many rows of a query: the right ones, and a weighted sample of the others."""
CHECKS, CHECKED_SHARE = 1500, 0.15
"""At most so many of the queries, and this share of them, are kept for the calibration."""
ENTITIES, COMPLETE, RANDOM_SHARE = 2000, 6000, 0.2
"""`COMPLETE` queries that lack no answer are drawn for `ENTITIES` entities, some with any relation at all."""


class ExampleMaker:
    """Collects examples from one or more folds."""

    def __init__(self, folds: int, seed: int, workers: int, storage: Storage) -> None:
        self._folds, self._seed, self._workers, self._storage = folds, seed, workers, storage
        self._examples: list[Examples] = []
        self._checks: list[Examples] = []
        self._complete: list[tuple[Array, Array]] = []
        self._likely = 0.0
        """About how many queries the folds' graphs could be asked, each with a relation that fits."""

    def add(self, features: Features, held_out: Array) -> None:
        """Adds the queries of these rows of [head, relation, tail], which `features` has not seen."""
        random = np.random.default_rng([self._seed, len(self._examples)])
        answers = both_ways(held_out)
        queries, query_of = np.unique(answers[:, :2], axis=0, return_inverse=True)
        right = np.split(answers[np.argsort(query_of), 2], np.cumsum(np.bincount(query_of))[:-1])
        order = random.permutation(len(queries))
        checked = max(min(CHECKS // self._folds, int(len(order) * CHECKED_SHARE)), 1)
        for kept, places, rows in (
            (self._checks, order[:checked], None),
            (self._examples, order[checked:], ROWS),
        ):
            kept.append(self._made(features, queries[places], [right[at] for at in places.tolist()], rows))
        complete = self._drawn(features, queries, random)
        contexts = in_batches(
            lambda part: features.of(complete[part]).context, len(complete), self._workers, "gather context"
        )
        self._complete.append((complete[:, 1], np.concatenate([self._checks[0].context[:0], *contexts])))

    def finished(self) -> tuple[Examples, Examples, Gaps]:
        """Returns what `Ranker.fit` takes."""
        examples, checks = self._joined(self._examples), self._joined(self._checks)
        relations, context = (np.concatenate(each) for each in zip(*self._complete, strict=True))
        missing, complete = len(examples.labels) + len(checks.labels), len(relations)
        gaps = Gaps(
            np.concatenate([examples.relations, checks.relations, relations]),
            np.concatenate([examples.context, checks.context, context]),
            np.repeat(np.array([1, 0], np.float32), [missing, complete]),
            float(np.log(max(complete * (1 - RANDOM_SHARE), 1) / max(self._likely - missing, complete, 1))),
        )
        return examples, checks._replace(rows=checks.rows[:]), gaps

    def _made(self, features: Features, queries: Array, right: Sequence[Array], rows: int | None) -> Examples:
        """Returns the examples of some queries, with a sample of so many rows or with all."""

        def work(part: slice) -> Examples:
            whole = _labelled(features.of(queries[part]), right[part])
            made = _sampled(whole, rows, np.random.default_rng([self._seed, part.start])) if rows else whole
            return made._replace(rows=made.rows[:].astype(np.float16))

        stored = self._storage.zeros((len(queries), rows or CANDIDATES + 1, FEATURES), np.float16)
        small = []
        for number, each in enumerate(in_batches(work, len(queries), self._workers, "gather evidence")):
            stored[number * QUERIES_AT_ONCE : (number + 1) * QUERIES_AT_ONCE] = each.rows[:]
            small.append(each._replace(rows=np.empty(0)))
        return Examples._make(map(np.concatenate, zip(*small, strict=True)))._replace(rows=stored)

    def _drawn(self, features: Features, lacking: Array, random: np.random.Generator) -> Array:
        """Returns some queries such as `predict HEAD` asks, leaving out those that lack an answer."""
        graph, directed = features.graph, 2 * features.relations
        entities = random.choice(graph.entities, min(graph.entities, ENTITIES), replace=False)
        likely = [features.profiles.likely_relations(graph.relations_of(each), directed) for each in entities]
        queries = np.stack([np.repeat(entities, list(map(len, likely))), np.concatenate(likely)], axis=1)
        self._likely += len(queries) * graph.entities / len(entities)
        queries = random.permutation(queries)[: min(COMPLETE // self._folds, 2 * len(lacking))]
        at_random = random.random(len(queries)) < RANDOM_SHARE
        queries[at_random, 1] = random.integers(directed, size=at_random.sum())
        kept: Array = queries[~np.isin(queries @ [directed, 1], lacking.astype(np.int64) @ [directed, 1])]
        return kept

    def _joined(self, parts: list[Examples]) -> Examples:
        if len(parts) == 1:
            return parts[0]
        rows: AnyArray = self._storage.joined(each.rows[:] for each in parts)
        small = (each._replace(rows=np.empty(0)) for each in parts)
        return Examples._make(map(np.concatenate, zip(*small, strict=True)))._replace(rows=rows)


def _labelled(batch: Batch, right: Sequence[Array]) -> Examples:
    """Labels a batch, and pads it to the full number of rows. The last row counts the answers left out."""
    labels = np.array([np.isin(own, answers) for own, answers in zip(batch.candidates, right, strict=True)])
    labels = labels.astype(np.float32)
    labels[:, -1] = np.array(list(map(len, right))) - labels.sum(axis=1)
    width = labels.shape[1]
    order = np.array(list(chain(range(width - 1), [0] * (CANDIDATES + 1 - width), [width - 1])))
    offsets, labels = batch.offsets[:, order], labels[:, order]
    offsets[:, width - 1 : -1], labels[:, width - 1 : -1] = -np.inf, 0
    return Examples(batch.relations, batch.rows[:, order], batch.context, offsets, labels)


def _sampled(whole: Examples, count: int, random: np.random.Generator) -> Examples:
    """Keeps so many rows by priority sampling (Duffield et al. 2007), which leaves sums over them unbiased.

    A row's weight is its promise, so the likely rivals are nearly always kept.
    """
    weights = np.exp(2.5 * whole.rows[:][:, :, pool.PROMISE]) * np.isfinite(whole.offsets)
    weights[whole.labels > 0], weights[:, -1] = 1e15, 1e25
    priorities = weights / (1 - random.random(weights.shape))
    order = np.argsort(-priorities, axis=1)
    queries, kept = np.arange(len(order))[:, None], order[:, :count]
    threshold = priorities[queries, order[:, count : count + 1]]
    stands_for = np.log((threshold / weights[queries, kept].clip(1e-9)).clip(1))
    offsets = (whole.offsets[queries, kept] + stands_for).astype(np.float32)
    return whole._replace(
        rows=whole.rows[:][queries, kept], offsets=offsets, labels=whole.labels[queries, kept]
    )
