"""Fits a linear map from the vectors of one space to those of another."""

import numpy as np

from sensegraph.core.disk_array import Array

SAMPLE = 4000
"""How many pairs of vectors a map is fitted on. Five times as many improve it hardly at all."""
PENALTY = 10.0


def ridge(inputs: Array, outputs: Array) -> Array:
    """Returns the matrix that best turns each input into its output. Both are rows of length 1, or zeros."""
    weights = np.linalg.solve(inputs.T @ inputs + PENALTY * np.eye(inputs.shape[1]), inputs.T @ outputs)
    return weights.astype(np.float32)
