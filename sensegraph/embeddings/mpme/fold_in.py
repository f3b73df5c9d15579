"""Gives vectors to the entities of held-out articles, from outlinks that training did not see."""

from collections.abc import Iterable

import numpy as np

from sensegraph.core.records import Outlinks
from sensegraph.core.vectors import Array, Vectors

OUTLINKS_TO_AN_INLINK = 5
"""One link that was trained on weighs as much as this many outlinks that are only averaged."""


def fold_in(trained: Vectors, degrees: Array, withheld: Iterable[Outlinks], min_links: int) -> Vectors:
    """Returns a vector for each withheld entity that links to at least `min_links` trained entities.

    It is a weighted mean of those targets, in which hubs weigh least. If the entity has a trained vector of
    its own, from its inlinks, the two are blended.
    """
    placed = {}
    for entity, targets in withheld:
        rows = sorted(trained.rows[target] for target in targets if target in trained.rows)
        if len(rows) >= min_links:
            centre = (1 + degrees[rows]) ** -0.5 @ trained.values[rows]
            placed[entity] = (
                centre / np.linalg.norm(centre) * np.linalg.norm(trained.values[rows], axis=1).mean()
            )
            if (own := trained.rows.get(entity)) is not None:
                share = degrees[own] / (degrees[own] + len(rows) / OUTLINKS_TO_AN_INLINK)
                placed[entity] = share * trained.values[own] + (1 - share) * placed[entity]
    keys = sorted(placed)
    return Vectors(
        keys, np.array([placed[key] for key in keys], np.float32).reshape(-1, trained.values.shape[1])
    )
