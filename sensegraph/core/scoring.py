"""How a triple is scored, and how a score becomes a rank.

The energies take NumPy arrays or PyTorch tensors, so training, the gate, completion and evaluation all use
these same formulas. A lower energy means a likelier triple.
"""

from typing import Any, TypeVar

import numpy as np

from sensegraph.core.vectors import Array

T = TypeVar("T", bound=Any)
"""A NumPy array or a PyTorch tensor, whose last axis runs along a vector."""


def half_square(vectors: T) -> T:
    """Returns ½‖v‖² for each vector."""
    halves: T = (vectors**2).sum(-1) / 2
    return halves


def energy(head: T, translation: T, tail: T) -> T:
    """Returns TransE's ½‖h + r − t‖² (Wei et al. 2017, eq. 2). For a sentence, r is f(s) (eq. 5)."""
    residual: T = head + translation - tail
    return half_square(residual)


def energy_matrix(points: T, tails: T, tail_halves: T | None = None) -> T:
    """Returns the `energy` of every point h + r with every tail, as [point, tail], by one matrix product.

    A caller that scores against the same tails again and again may pass their `half_square`.
    """
    halves = half_square(tails) if tail_halves is None else tail_halves
    sums = half_square(points)[:, None] + halves
    # PyTorch can subtract the product as it computes it, which saves a matrix in every training step.
    fused = hasattr(sums, "addmm")
    energies: T = sums.addmm(points, tails.T, alpha=-1) if fused else sums - points @ tails.T
    return energies


def ranks(scores: Array, right: Array) -> Array:
    """Returns the rank of column `right[i]` in each row i, where the highest score has rank 1.

    Tied scores share the mean of their ranks, and NaN ranks last.
    """
    scores = np.where(np.isnan(scores), -np.inf, scores)
    own = scores[np.arange(len(scores)), right, None]
    ranked: Array = (scores > own).sum(axis=1) + ((scores == own).sum(axis=1) + 1) / 2
    return ranked
