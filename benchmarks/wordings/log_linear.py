"""Fits the weights of a softmax over each case's rows, by maximum likelihood."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from sensegraph.core.vectors import Array

FLOOR = 1e-3
"""Added to each case's likelihood, so that a case which no weights could get right has little pull."""


class Case(NamedTuple):
    features: Mapping[str, Array]
    """Each feature's value for each row."""
    right: Array
    """How far each row is right, from 0 to 1."""
    none: float | None = None
    """How far "none of them" is right, which has a score of zero. None if there is no such choice."""
    offsets: Array | float = 0
    weight: float = 1


def fit(cases: Sequence[Case], penalty: float, floor: float = FLOOR) -> dict[str, float]:
    names = list(dict.fromkeys(name for case in cases for name in case.features))
    table = np.concatenate(
        [
            np.stack(
                [case.features.get(name, 0 * case.right) + 0 * case.right for name in names],
                1,
                dtype=np.float32,
            )
            for case in cases
        ]
    )
    owners = np.repeat(np.arange(len(cases)), [len(case.right) for case in cases])
    right = np.concatenate([case.right for case in cases])
    offsets = np.concatenate([case.offsets + 0 * case.right for case in cases])
    has_none = np.array([case.none is not None for case in cases])
    none, shares = np.array([case.none or 0 for case in cases]), np.array([case.weight for case in cases])
    shares = shares / shares.sum()

    def loss(weights: Array) -> tuple[float, Array]:
        odds = np.exp((table @ weights.astype(np.float32) + offsets).clip(-200, 200), dtype=np.float64)
        total = has_none + np.bincount(owners, odds, len(cases))
        chances = (none + np.bincount(owners, odds * right, len(cases))) / total
        pull = (shares / (chances + floor) / total)[owners] * odds * (right - chances[owners])
        value = penalty * weights @ weights - shares @ np.log(chances + floor)
        return value, 2 * penalty * weights - pull.astype(np.float32) @ table

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 200})
    return {name: round(float(value), 2) for name, value in zip(names, found.x, strict=True)}
