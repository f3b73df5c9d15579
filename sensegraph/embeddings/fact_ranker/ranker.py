"""Turns the features of a query's candidates into probabilities.

Two things are learnt from facts that were held out. One network ranks the candidates, given that an answer is
missing. Another says whether one is missing at all: a film lacks no nationality, and a person who has a place
of birth lacks no second one. A logistic curve then calibrates the first (Platt 1999).
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.core.scoring import ranks
from sensegraph.embeddings.fact_ranker import pool
from sensegraph.embeddings.fact_ranker.features import CONTEXT, FEATURES, KNOWN, NONE, Batch
from sensegraph.embeddings.fact_ranker.network import Examples, Network, listwise, logistic, sigmoid, softmax
from sensegraph.embeddings.fact_ranker.threads import QUERIES_AT_ONCE

ASKED = 4.0
"""Added to the log-odds that an answer is missing, when a user asks for this very relation."""
MISSING_SHARE = 0.1
"""The graph is taken to lack this many facts for each that it holds, among those held out."""
UNLABELLED = 2
"""It is taken to lack this many times as many in all, since the others are not known to be right."""
CALIBRATED_ROWS, CURVE = 3, np.array([1, 0], np.float32)
"""The curve is fitted on each query's best rows. With few of them, it stays near this one."""


class Gaps(NamedTuple):
    """Queries to learn from whether an answer is missing."""

    relations: Array
    context: Array
    is_missing: Array
    log_odds: float
    """What corrects the log-odds for the two kinds having been sampled at different rates."""


class Ranker(NamedTuple):
    ranking: Network
    missing: Network
    curve: Array
    """The slope and the intercept that calibrate a candidate's log-odds."""
    rate: Array
    """`Gaps.log_odds`, and the highest probability with which a missing answer is a held-out one."""

    @classmethod
    def untrained(cls, relations: int, seed: int) -> "Ranker":
        """Returns a ranker that trusts the rules' confidences. Training starts from it."""
        prior = np.zeros(FEATURES)
        prior[[pool.BEST_PATH, pool.PATH_SCORE, pool.BEST_CONSTANT, pool.PROMISE, NONE]] = 0.5, 1, 0.3, 1, 5
        networks = (Network.untrained(each, CONTEXT, relations, seed) for each in (prior, np.zeros(CONTEXT)))
        return cls(next(networks), next(networks), CURVE, np.array([-1, 1], np.float32))

    @classmethod
    def fit(cls, examples: Examples, checks: Examples, gaps: Gaps, relations: int, seed: int) -> "Ranker":
        """Trains the ranker. `checks` are further queries with all their candidates, for the calibration."""
        ranking, missing, _, _ = cls.untrained(relations, seed)
        ranking.fit(examples, listwise, seed, "train ranker")
        offsets = np.zeros((len(gaps.relations), 1), np.float32)
        single = Examples(
            gaps.relations, gaps.context[:, None], gaps.context, offsets, gaps.is_missing[:, None]
        )
        missing.fit(single, logistic, seed, "learn what is missing")
        # The graph lacks more than was held out. Where an answer is surely missing, the probability of its
        # being a held-out one tells by how much (Elkan and Noto 2008).
        held_out = sigmoid(
            _log_odds(missing, gaps.relations, gaps.context)[gaps.is_missing > 0] + gaps.log_odds
        )
        rate = np.array([gaps.log_odds, max(np.quantile(held_out, 0.98), 0.25)], np.float32)
        ranker = cls(ranking, missing, CURVE, rate)
        return ranker._replace(curve=ranker._fit_curve(checks))

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> "Ranker":
        """Reads what `arrays` returned."""
        networks = (
            Network({name.removeprefix(part): each for name, each in arrays.items() if name.startswith(part)})
            for part in ("ranking.", "missing.")
        )
        return cls(next(networks), next(networks), arrays["curve"], arrays["rate"])

    def arrays(self) -> dict[str, Array]:
        parts = ("ranking.", self.ranking), ("missing.", self.missing)
        named = {part + name: each for part, network in parts for name, each in network.parameters.items()}
        return named | {"curve": self.curve, "rate": self.rate}

    def renumbered(self, old: Array) -> "Ranker":
        """Does what `Network.renumbered` does."""
        return self._replace(ranking=self.ranking.renumbered(old), missing=self.missing.renumbered(old))

    def probabilities(self, batch: Batch | Examples, asked: bool = True) -> Array:
        """Returns the probability that each row is a fact which the graph lacks.

        `asked` says that the user has named the relation, and so takes it that an answer is missing.
        """
        missing = _log_odds(self.missing, batch.relations, batch.context)[:, None]
        log_odds, highest = self.rate
        prior = sigmoid(missing + ASKED) if asked else (sigmoid(missing + log_odds) / highest).clip(max=1)
        found: Array = prior * sigmoid(self._inputs(batch, UNLABELLED * MISSING_SHARE) @ self.curve)
        return found

    def shares(self, batch: Batch | Examples) -> Array:
        """Returns each row's share of its query's missing answers."""
        parts = (slice(at, at + QUERIES_AT_ONCE) for at in range(0, len(batch.relations), QUERIES_AT_ONCE))
        scores = [self.ranking.scores(batch.relations[at], batch.rows[at], batch.context[at]) for at in parts]
        return softmax(np.concatenate(scores, dtype=np.float64) + batch.offsets)

    def mean_reciprocal_rank(self, checks: Examples) -> float:
        """Ranks each held-out answer against the wrong candidates. One that is no candidate counts as 0."""
        shares, labels = self.shares(checks)[:, :-1], checks.labels[:, :-1]
        queries, rows = np.nonzero(labels)
        rivals = np.where(labels > 0, -1, shares)[queries]
        rivals[np.arange(len(rows)), rows] = shares[queries, rows]
        return float((1 / ranks(rivals, rows)).sum() / checks.labels.sum(dtype=np.float64))

    def _inputs(self, batch: Batch | Examples, missing_share: float) -> Array:
        shares = self.shares(batch).clip(1e-30, 1 - 1e-9)
        # The shares add up to 1, but a query with many known answers lacks several.
        missing = np.log1p(missing_share * np.exp(batch.context[:, KNOWN, None]))
        return np.stack([np.log(shares / (1 - shares)) + missing, np.ones_like(shares)], axis=2)

    def _fit_curve(self, checks: Examples) -> Array:
        """Fits the curve by Newton's method."""
        inputs = self._inputs(checks, MISSING_SHARE)[:, :-1]
        best = np.argsort(-inputs[..., 0], axis=1)[:, :CALIBRATED_ROWS]
        is_filled = np.isfinite(np.take_along_axis(checks.offsets, best, axis=1))
        inputs = np.take_along_axis(inputs, best[..., None], axis=1)[is_filled]
        labels = np.take_along_axis(checks.labels, best, axis=1)[is_filled].astype(np.float64)
        curve, pull = CURVE.astype(np.float64), 5.0
        for _ in range(30):
            said = sigmoid(inputs @ curve)
            curvature = (inputs.T * (said * (1 - said))) @ inputs + pull * np.eye(len(curve))
            curve -= np.linalg.solve(curvature, inputs.T @ (said - labels) + pull * (curve - CURVE)) / 2
        # The curve must rise, or it would undo the ranking.
        return (curve if curve[0] > 0.1 else CURVE).astype(np.float32)


def _log_odds(network: Network, relations: Array, context: Array) -> Array:
    return network.scores(relations, context[:, None], context)[:, 0].astype(np.float64)
