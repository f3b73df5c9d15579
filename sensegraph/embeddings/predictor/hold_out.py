"""Chooses the facts that the ranker learns from, which the rules and the vectors must not have seen."""

import math
from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.embeddings.fact_ranker import adjacency

SHARE, MOST = 0.1, 15_000
"""A fold hides this share of the graph's facts, but no more than so many."""
WANTED, MOST_FOLDS = 5000, 5
"""A small graph gets several folds, which aim at so many facts together."""
ENOUGH_VALID, MOST_VALID = 2000, 20_000
"""Fewer validation facts are joined by folds of the graph's own. Of more, a sample is taken."""


class Fold(NamedTuple):
    held_out: Array
    """Rows of [head, relation, tail]."""
    hidden: Array
    """The places of those of them that are among the graph's facts."""


def folds(facts: Array, valid: Array, seed: int) -> list[Fold]:
    """Returns the folds for a graph's sorted facts, beginning with one for the validation facts if any."""
    random, size = np.random.default_rng(seed), min(math.ceil(SHARE * len(facts)), MOST)
    degrees = np.bincount(facts[:, 0], minlength=(entities := facts.max() + 1)) + np.bincount(
        facts[:, 2], minlength=entities
    )

    def fold(places: Array, others: Array) -> Fold:
        # An entity that lost all its facts would teach nothing, since nobody can ask about such a one.
        ends, at, lost = np.unique(facts[places, ::2], return_inverse=True, return_counts=True)
        places = places[(lost < degrees[ends])[at.reshape(-1, 2)].all(axis=1)]
        return Fold(np.concatenate([facts[places], others]), places)

    valid = random.permutation(np.unique(valid, axis=0))[:MOST_VALID]
    stored = adjacency.places(facts, valid)
    outside = np.delete(ordered := np.unique(valid, axis=0), adjacency.places(ordered, facts[stored]), axis=0)
    found = [fold(stored[:size], outside)]
    if len(found[0].held_out) < ENOUGH_VALID:
        count = min(math.ceil(WANTED / size), MOST_FOLDS)
        places = random.choice(len(facts), min(count * size, len(facts)), replace=False)
        found += [fold(each, valid[:0]) for each in np.array_split(places, count)]
    return [each for each in found if len(each.held_out)]
