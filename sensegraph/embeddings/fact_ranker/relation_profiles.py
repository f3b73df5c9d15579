"""Counts what is typical of each relation: its fan-out, its commonest answers, and what else its heads have.

The graph has no types. An entity's relations stand in for them: whoever has a place of birth is likely to
have a nationality too.
"""

from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import Array, slices
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, frozen
from sensegraph.embeddings.jit import inlined

COMMON_ANSWERS = 32
COMPANIONS, LEAST_SHARE = 512, 0.002
"""A relation keeps at most so many companions, and none of whose heads a smaller share has it."""
LIKELY_RELATIONS, LEAST_FIT = 48, 0.05


class Profiles(NamedTuple):
    """Each array is indexed by relation and direction, as `Adjacency` numbers them."""

    sizes: Array
    """Rows of [heads, facts]."""
    common: Array
    """The commonest answers, padded with −1."""
    first_companion: Array
    """For each relation, and one more, where its companions begin."""
    companion: Array
    """Another relation that some of its heads have."""
    share: Array
    """The share of the companion's heads that have the relation."""

    def likely_relations(self, own: Array, below: int) -> Array:
        """Returns the relations that an entity with these may well have, from among those below a number."""
        parts = [np.arange(*self.first_companion[each : each + 2]) for each in own.tolist()]
        places = np.concatenate([np.empty(0, np.int64), *parts])
        others, heads = self.companion[places], self.sizes[:, 0]
        shares = self.share[places] * (heads[others] + 1) / (np.repeat(heads[own], list(map(len, parts))) + 1)
        fits = np.bincount(others, shares, len(heads)) / max(len(own), 1)
        fits[own] += 0.5
        best = np.argsort(-fits[:below], kind="stable")[:LIKELY_RELATIONS]
        return best[fits[best] >= LEAST_FIT]


def count(graph: Adjacency, relations: int) -> Profiles:
    """Returns the profiles of both directions of this many relations."""
    from scipy import sparse

    directed, sizes = 2 * relations, np.diff(graph.first_edge)
    heads = np.bincount(graph.relation, minlength=directed)
    facts = np.bincount(graph.relation, sizes, minlength=directed)
    common, together = np.empty((0, 3), np.int64), sparse.csr_array((directed, directed), dtype=np.float32)
    for part in slices(graph.entities, 32):
        first_row = graph.first_row[part.start : part.stop + 1]
        rows = slice(first_row[0], first_row[-1])
        owners, own = np.repeat(np.arange(part.start, part.stop), np.diff(first_row)), graph.relation[rows]
        common = np.concatenate([common, np.stack([own ^ 1, sizes[rows], owners], axis=1)])
        common = common[_largest(common[:, 0], common[:, 1], COMMON_ANSWERS)]
        ones, shape = np.ones(len(own), np.float32), (len(first_row) - 1, directed)
        has = sparse.csr_array((ones, own, first_row - first_row[0]), shape)
        together += has.T @ has
    padded = np.full((directed, COMMON_ANSWERS), -1, np.int32)
    padded[common[:, 0], _places(common[:, 0])] = common[:, 2]
    pairs = together.tocoo()
    share = pairs.data / (heads[pairs.col] + 1)
    kept = np.flatnonzero((pairs.row != pairs.col) & (share >= LEAST_SHARE))
    kept = kept[_largest(pairs.row[kept], share[kept], COMPANIONS)]
    arrays = (
        np.stack([heads, facts], axis=1).astype(np.float32),
        padded,
        pairs.row[kept].searchsorted(np.arange(directed + 1)).astype(np.int32),
        pairs.col[kept].astype(np.int32),
        share[kept].astype(np.float32),
    )
    return Profiles(*map(frozen, arrays))


@inlined
def set_fit(profiles: Profiles, asked: int, fit: Array, factor: int) -> None:
    """Writes the share of each companion's heads that have the relation. A `factor` of 0 erases it."""
    for at in range(profiles.first_companion[asked], profiles.first_companion[asked + 1]):
        fit[profiles.companion[at]] = factor * profiles.share[at]


@inlined
def fits(
    first_row: Array, relation: Array, fit: Array, entity: int, asked: int
) -> tuple[float, float, float]:
    """Returns the best, mean and worst chance of having a relation, given each of an entity's others."""
    best, total, worst, count = 0.0, 0.0, 1.0, 0
    for row in range(first_row[entity], first_row[entity + 1]):
        if relation[row] != asked:
            share = fit[relation[row]]
            best, total, worst, count = max(best, share), total + share, min(worst, share), count + 1
    return best, total / max(count, 1), min(worst, best)


def _largest(groups: Array, values: Array, most: int) -> Array:
    """Returns the places of each group's largest values, by group and then in falling order."""
    order = np.lexsort((-values, groups))
    return order[_places(groups[order]) < most]


def _places(groups: Array) -> Array:
    """Numbers the members of each of some sorted groups from 0."""
    places: Array = np.arange(len(groups)) - groups.searchsorted(groups)
    return places
