"""Measures how high a system ranks the right entity."""

from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.papers.significance import mcnemar
from benchmarks.papers.transfer.dataset import Case, System
from sensegraph.core.batching import batches
from sensegraph.core.vectors import Array
from sensegraph.evaluation.completion import COMPLETION_HITS

Summary = dict[str, float | None]


def ranks(system: System, cases: Sequence[Case]) -> Array:
    """Returns the rank of each case's best answer, or ∞ if none is offered. The known entity is left out.

    Ties are broken at random: a mean rank would deny every first place to a system that scores whole
    relations.
    """
    random, found = np.random.default_rng(0), []
    for batch in batches(cases, 64):
        for scores, (blank, answers) in zip(system([each.blank for each in batch]), batch, strict=True):
            scores = np.where(np.isnan(scores), -np.inf, scores)
            scores[blank.known] = -np.inf
            best = scores[answers].max()
            tied = random.permutation(np.flatnonzero(scores == best))
            place = (scores > best).sum() + np.isin(tied, answers).argmax() + 1
            found.append(place if best > -np.inf else np.inf)
    return np.array(found, float)


def mean_reciprocal_rank(system: System, cases: Sequence[Case]) -> float:
    return float(np.mean(1 / ranks(system, cases)))


def summary(rank: Array) -> Summary:
    """Returns the mean rank and Hits@k. A system that leaves some answers out has no mean rank."""
    mean = round(rank.mean()) if np.isfinite(rank).all() else None
    return {"mean rank": mean} | {f"Hits@{k}": float(np.mean(rank <= k)) for k in COMPLETION_HITS}


def compared(ranks: Mapping[str, Array], reference: str) -> dict[str, Summary]:
    """Returns each system's summary, with the p-value of its difference from the reference in Hits@10."""
    return {
        name: summary(rank)
        | {"p": None if name == reference else mcnemar(rank <= 10, ranks[reference] <= 10)}
        for name, rank in ranks.items()
    }
