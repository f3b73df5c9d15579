"""Peer support: whether the passage's other mentions have candidates of the same sort as this one.

In "Chicago beat Boston and Denver", each city's name may also mean a team, and the three teams have most of
their neighbours in common. The coherence features miss that, because they compare a candidate with what the
other mentions probably mean, which is the cities. Here it is compared with the best fitting candidate of each
other phrase, however unlikely.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from sensegraph.core.id_map import IdMap
from sensegraph.core.vectors import Array
from sensegraph.graph.alias_table import Profile
from sensegraph.linking.features import FeatureMatrix

EXTRA_NEIGHBOURS, EXTRA_PHRASES = 5, 3
"""Smoothing: each entity counts as having so many more neighbours, and each passage so many more phrases."""
ENTITIES_AT_ONCE = 256


def peer_support(matrix: FeatureMatrix) -> dict[str, Array]:
    """Returns two columns by name.

    `peers` is the root mean square, over the other phrases, of the highest cosine between the candidate's set
    of neighbours and that of another entity which the phrase may mean. `peer_kinds` is the share of the other
    phrases that have a candidate whose title has the same form, such as "_ national football team".
    """
    mentions = matrix.passage.mentions
    phrases = IdMap().numbers([mentions[at].phrase for at in matrix.mention_of_row.tolist()])
    others = int(phrases.max()) + EXTRA_PHRASES
    kinds = IdMap().numbers([each.kind for each in matrix.comparisons])
    with_kind = np.bincount(_distinct(kinds, phrases)[0])
    is_plain = np.array([each.kind == "_" for each in matrix.comparisons])
    return {
        "peers": np.sqrt(_squared_cosines(matrix, phrases) / others),
        "peer_kinds": np.where(is_plain, np.nan, (with_kind[kinds] - 1) / others),
    }


def _squared_cosines(matrix: FeatureMatrix, phrases: Array) -> Array:
    """Returns for each row the sum, over the other phrases, of its squared cosine to their best candidate."""
    nodes = np.array([each.profile.node for each in matrix.candidates])
    _, rows, entities = np.unique(nodes, return_index=True, return_inverse=True)
    sets = _neighbours([matrix.candidates[row].profile for row in rows.tolist()])
    phrase_of_pair, entity_of_pair = _distinct(phrases, entities)
    starts, transposed = np.flatnonzero(np.diff(phrase_of_pair, prepend=-1)), sets.T.tocsr()
    best = np.empty((len(rows), len(starts)), np.float32)
    for first in range(0, len(rows), ENTITIES_AT_ONCE):
        part = slice(first, first + ENTITIES_AT_ONCE)
        cosines = (sets[part] @ transposed).toarray()
        np.fill_diagonal(cosines[:, part], 0)
        best[part] = np.maximum.reduceat(cosines[:, entity_of_pair], starts, axis=1) ** 2
    sums: Array = (best.sum(axis=1)[entities] - best[entities, phrases]).clip(0)
    return sums


def _neighbours(profiles: Sequence[Profile]) -> Any:
    """Returns a sparse matrix of [entity, neighbour], whose rows have a length of just under 1."""
    links = [side for each in profiles for side in (each.linked_from, each.links_to)]
    members, columns = np.unique(np.concatenate(links), return_inverse=True)
    owners, columns = _distinct(np.repeat(np.arange(len(links)) // 2, list(map(len, links))), columns)
    values = (np.bincount(owners)[owners] + EXTRA_NEIGHBOURS).astype(np.float32) ** -0.5
    return sparse.csr_array((values, (owners, columns)), (len(profiles), len(members)))


def _distinct(firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """Returns the distinct pairs of two arrays of small numbers, in order."""
    # Asked for counts, NumPy sorts, which is many times faster than its hashing.
    pairs, _ = np.unique(firsts.astype(np.int64) << 32 | seconds, return_counts=True)
    return pairs >> 32, pairs & 0xFFFFFFFF
