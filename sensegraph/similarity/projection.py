"""Maps vectors of one space into another, by a ridge regression on the entities that have both."""

import numpy as np

from sensegraph.core.array_cache import Arrays
from sensegraph.core.regression import ridge
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, unit


def fit(sources: Array, targets: Array, source: Space, target: Space) -> Arrays:
    """Returns a map for `apply`, given each entity's vector in both spaces.

    It maps directions: from the origin in a space of cosines, and from the mean in a space of distances.
    """
    source_centre, target_centre = _centre(sources, source), _centre(targets, target)
    inputs, outputs = unit(sources - source_centre), targets - target_centre
    radius = np.linalg.norm(outputs, axis=1).mean(keepdims=True) if target.metric == "euclidean" else [1]
    weights = ridge(inputs, unit(outputs))
    arrays = {"weights": weights, "source": source_centre, "target": target_centre, "radius": radius}
    return {name: np.asarray(array, np.float32) for name, array in arrays.items()}


def apply(fitted: Arrays, vectors: Array) -> Array:
    """Returns where these vectors of the source space belong in the target space."""
    directions = unit((vectors - fitted["source"][:]) @ fitted["weights"][:])
    placed: Array = fitted["target"][:] + fitted["radius"][:] * directions
    return placed


def _centre(vectors: Array, space: Space) -> Array:
    centre: Array = vectors.mean(axis=0) * (space.metric == "euclidean")
    return centre
