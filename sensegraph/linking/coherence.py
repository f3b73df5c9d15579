"""Coherence features: how well each candidate fits the likely entities of the passage's other mentions."""

from collections.abc import Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from sensegraph.core.id_map import IdMap
from sensegraph.core.vectors import Array
from sensegraph.graph.alias_table import Profile
from sensegraph.linking.context import stacked
from sensegraph.linking.features import FeatureMatrix

REACH = 3
"""In the "nearby" features, a mention's weight halves with every this many mentions of distance."""


def coherence(matrix: FeatureMatrix, beliefs: Array) -> dict[str, Array]:
    """Returns the coherence columns by name. `beliefs` holds a probability for each row of the matrix."""
    # Only the mentions that have candidates are numbered here. `places` are their numbers in the passage.
    places = np.flatnonzero(matrix.sizes)
    mention_of_row = np.repeat(np.arange(len(places)), matrix.sizes[places])
    phrases = IdMap().numbers([mention.phrase for mention in matrix.passage.mentions])
    # Repeats of a phrase count once, and never for the phrase itself.
    others = (phrases[places, None] != phrases[places]) / np.bincount(phrases)[phrases[places]]
    nearby = others * (0.5 ** (np.arange(len(phrases)) / REACH))[np.abs(places[:, None] - places)]
    weights = {
        scope: (each / each.sum(axis=1, keepdims=True).clip(1e-9)).astype(np.float32)[mention_of_row]
        for scope, each in (("all", others), ("nearby", nearby))
    }
    is_other = np.sign(weights["all"])
    columns: dict[str, Array] = {}
    for name, table in _similarities(matrix, beliefs.astype(np.float32), mention_of_row).items():
        columns |= {f"{name}_{scope}": np.einsum("ij,ij->i", table, each) for scope, each in weights.items()}
        columns[f"{name}_best"] = np.multiply(table, is_other, out=table).max(axis=1)
    return columns | {"belief": beliefs, "company": np.count_nonzero(others, axis=1)[mention_of_row]}


def _similarities(matrix: FeatureMatrix, beliefs: Array, mention_of_row: Array) -> dict[str, Array]:
    """Returns tables of [row, mention]: how similar the row's entity is to that mention's likely entities."""
    entities = IdMap().numbers([each.profile.entity.id for each in matrix.candidates])
    profiles = [matrix.candidates[row].profile for row in np.unique(entities, return_index=True)[1].tolist()]
    by_row = np.zeros((len(beliefs), mention_of_row[-1] + 1), np.float32)
    by_row[np.arange(len(beliefs)), mention_of_row] = beliefs
    believed = sparse.csr_array((beliefs, (entities, mention_of_row)))
    tables = {"same": (dense := believed.toarray())}
    for name in ("embedding", "sense"):
        vectors = [getattr(each, name) for each in profiles]
        table = stacked(vectors, max(0 if each is None else len(each) for each in vectors))
        tables[name] = table @ (dense.T @ table).T
    nodes, cited, citing = _links(profiles)
    tables["linked"] = _linked(nodes, cited, citing) @ dense
    itself = np.stack([np.arange(len(nodes)), nodes])[:, nodes >= 0]
    for name, pairs in (("cocited", cited), ("near", np.hstack([cited, citing, itself]))):
        table = _unit_sets(pairs, len(profiles))
        tables[name] = (table.T @ (table @ believed)).toarray()
    tables = {name: table[entities] for name, table in tables.items()}
    for name, bags in (
        ("kind", [[each.kind] for each in matrix.comparisons]),
        ("extra", [each.extra for each in matrix.comparisons]),
    ):
        table = _unit_sets(_pairs(bags, IdMap().numbers(list(chain.from_iterable(bags)))), len(bags))
        tables[name] = table.T @ (table @ by_row)
    return tables


def _links(profiles: Sequence[Profile]) -> tuple[Array, Array, Array]:
    """Returns the entities' nodes, and the `_pairs` of their inlinks and of their outlinks."""
    cited, citing = (
        _pairs(sets, np.concatenate(sets))
        for sets in ([each.linked_from for each in profiles], [each.links_to for each in profiles])
    )
    return np.array([each.node for each in profiles], np.int64), cited, citing


def _linked(nodes: Array, cited: Array, citing: Array) -> Any:
    """Returns a sparse matrix of [entity, entity], with a 1 where either links to the other."""
    ones, targets = np.hstack([cited, citing])
    order = np.argsort(nodes)
    others = order[np.searchsorted(nodes[order], targets).clip(max=len(nodes) - 1)]
    ends = np.stack([ones, others])[:, nodes[others] == targets]
    linked = sparse.csr_array(
        (np.ones(ends.size, np.float32), tuple(np.hstack([ends, ends[::-1]]))), (len(nodes), len(nodes))
    )
    linked.data[:] = 1
    return linked


def _pairs(sets: Sequence[Sized], members: Array) -> Array:
    """Returns two rows: the number of each member's set, and the members of all the sets in order."""
    return np.stack([np.repeat(np.arange(len(sets)), list(map(len, sets))), members], dtype=np.int64)


def _unit_sets(pairs: Array, count: int) -> Any:
    """Returns a sparse matrix of [member, set] for `count` sets, in which each column has length 1."""
    shift = count.bit_length()
    cells, times = np.unique(pairs[1] << shift | pairs[0], return_counts=True)
    sets = cells & (1 << shift) - 1
    starts = np.append(np.flatnonzero(np.diff(cells >> shift, prepend=-1)), len(cells))
    scales = np.bincount(sets, times**2, count).clip(1) ** -0.5
    return sparse.csr_array(
        ((times * scales[sets]).astype(np.float32), sets, starts), (len(starts) - 1, count)
    )
