"""Scores entity relatedness: how well similarity orders each seed entity's candidates.

Every measure takes the candidates' scores in the judges' order, with the most related first.
"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from sensegraph.core.vectors import Array


def relatedness(similarities: Sequence[Array]) -> dict[str, float]:
    """Returns the mean measures, given each seed's similarities to its candidates (NaN for no vector).

    The means are over the seeds that have two or more candidates with a vector, and over those candidates.
    `spearman_all` counts everything: a missing candidate comes last, and a missing seed scores zero.
    """
    covered = [scores[~np.isnan(scores)] for scores in similarities]
    coverage = sum(map(len, covered)) / sum(map(len, similarities))
    usable = [scores for scores in covered if len(scores) > 1]
    if not usable:
        return {"coverage": coverage}
    measures = {"spearman": spearman, "ndcg": ndcg, "map": average_precision}
    return {
        **{
            name: float(np.mean([measure(scores) for scores in usable])) for name, measure in measures.items()
        },
        "spearman_all": float(np.mean([spearman(np.nan_to_num(each, nan=-np.inf)) for each in similarities])),
        "coverage": coverage,
    }


def spearman(scores: Array) -> float:
    """Returns the rank correlation with the judges' order, or 0 if all scores are equal."""
    ranks = rankdata(-scores)
    return float(np.corrcoef(ranks, np.arange(len(scores)))[0, 1]) if np.ptp(ranks) else 0.0


def ndcg(scores: Array, gains: Array | None = None, k: int | None = None) -> float:
    """Returns the NDCG of the `k` best-scored candidates, or of all.

    Without `gains`, the most related of n candidates gains n − 1 and the least related gains nothing.
    """
    gains = np.arange(len(scores))[::-1] if gains is None else gains
    discounts = 1 / np.log2(np.arange(len(scores))[:k] + 2)
    return float(gains[_order(scores)][:k] @ discounts / (gains[:k] @ discounts))


def average_precision(scores: Array, top: int | None = None) -> float:
    """Returns the average precision. The first `top` candidates are relevant, or else the first half."""
    relevant = _order(scores) < (len(scores) // 2 if top is None else top)
    return float((relevant.cumsum() / np.arange(1, len(scores) + 1))[relevant].mean())


def _order(scores: Array) -> Array:
    """Returns the indices, best score first. Ties go against the judges, so equal vectors earn nothing."""
    return np.argsort(scores, kind="stable")[::-1]
