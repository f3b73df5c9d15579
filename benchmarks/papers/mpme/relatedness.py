"""Computes table 2's measures on KORE, over the pairs for which every system has vectors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.core.vectors import Array, Vectors
from sensegraph.evaluation.relatedness import average_precision, ndcg
from sensegraph.loaders.eval_sets import Ranking

CUTOFFS, RELEVANT = (1, 5, 10), 5
MEASURES = [*(f"NDCG@{k}" for k in CUTOFFS), "MAP"]
SHUFFLES = 1000


class Seed(NamedTuple):
    """A seed entity and its candidates, with the most related first."""

    entity: str
    candidates: list[str]
    gains: Array
    """Each candidate's gain for NDCG. In a list of 20, the most related gains 19 and the least nothing."""
    relevant: int
    """How many of the first candidates count as relevant for MAP."""


def seeds(rankings: Iterable[Ranking], ids: Mapping[str, str], spaces: Sequence[Vectors]) -> list[Seed]:
    """Returns the seeds that have vectors for themselves, one of their top five and one other candidate."""

    def covered(name: str) -> bool:
        return all(ids.get(name) in space.rows for space in spaces)

    found = []
    for name, others in rankings:
        places = np.flatnonzero(list(map(covered, others)))
        if covered(name) and len(places) and places[0] < RELEVANT <= places[-1]:
            candidates = [ids[others[at]] for at in places]
            found.append(Seed(ids[name], candidates, len(others) - 1 - places, (places < RELEVANT).sum()))
    return found


def measures(seed: Seed, scores: Array) -> list[float]:
    return [*(ndcg(scores, seed.gains, k) for k in CUTOFFS), average_precision(scores, seed.relevant)]


def by_cosine(seeds: Sequence[Seed], space: Vectors) -> Array:
    """Returns the measures of ranking by cosine, as [seed, measure]."""
    table, found = space.unit(), []
    for seed in seeds:
        cosines = table[[space.rows[each] for each in seed.candidates]] @ table[space.rows[seed.entity]]
        found.append(measures(seed, cosines))
    return np.array(found)


def by_chance(seeds: Sequence[Seed]) -> Array:
    """Returns the mean measures of random rankings, as [seed, measure]."""
    random = np.random.default_rng(0)

    def shuffled(seed: Seed) -> list[float]:
        return measures(seed, -random.permutation(len(seed.gains)).argsort())

    return np.mean([list(map(shuffled, seeds)) for _ in range(SHUFFLES)], axis=0)
