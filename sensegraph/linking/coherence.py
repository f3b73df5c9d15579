"""Coherence features: how well each candidate fits the likely entities of the passage's other mentions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from sensegraph.core.id_map import IdMap
from sensegraph.core.vectors import Array
from sensegraph.linking.context import stacked
from sensegraph.linking.features import FeatureMatrix

REACH = 3
"""In the "nearby" features, a mention's weight halves with every this many mentions of distance."""


def coherence(matrix: FeatureMatrix, beliefs: Array) -> dict[str, Array]:
    """Returns the coherence columns by name. `beliefs` holds a probability for each row of the matrix."""
    mentions, rows = matrix.passage.mentions, np.arange(len(beliefs))
    phrases = IdMap().numbers([mention.phrase for mention in mentions])
    entities = IdMap().numbers([each.profile.entity.id for each in matrix.candidates])
    profiles = [matrix.candidates[row].profile for row in np.unique(entities, return_index=True)[1]]
    believed = sparse.csr_array((beliefs, (matrix.mention_of_row, entities)), (len(mentions), len(profiles)))
    by_row = sparse.csr_array((beliefs, (matrix.mention_of_row, rows)), (len(mentions), len(rows)))

    # Each table is [row, mention]: how similar the row's entity is to that mention's likely entities.
    similarity = {"same": believed.T.toarray()[entities]}
    for name in ("embedding", "sense"):
        vectors = [getattr(each, name) for each in profiles]
        table = stacked(vectors, max(0 if each is None else len(each) for each in vectors))
        similarity[name] = (table @ (believed @ table).T)[entities]
    nodes = _incidence(
        [each.linked_from for each in profiles]
        + [each.links_to for each in profiles]
        + [np.array([each.node][: each.node >= 0], np.int64) for each in profiles]
    )
    cited, citing, itself = (nodes[at * len(profiles) : (at + 1) * len(profiles)] for at in range(3))
    linked = citing @ itself.T + itself @ cited.T
    similarity["linked"] = ((linked + linked.T).minimum(1) @ believed.T).toarray()[entities]
    for name, table in (("cocited", _unit_rows(cited)), ("near", _unit_rows(cited + citing + itself))):
        similarity[name] = (table @ (believed @ table).T).toarray()[entities]
    for name, bags in (
        ("kind", [[each.kind] for each in matrix.comparisons]),
        ("extra", [each.extra for each in matrix.comparisons]),
    ):
        numbers = IdMap().numbers([key for bag in bags for key in bag])
        table = _unit_rows(_incidence(np.split(numbers, np.cumsum(list(map(len, bags)))[:-1])))
        similarity[name] = (table @ (by_row @ table).T).toarray()

    # Repeats of a phrase count once, and never for the phrase itself.
    others = (phrases[:, None] != phrases) / np.bincount(phrases)[phrases] * (matrix.sizes > 0)
    distances = np.abs(np.subtract.outer(*[np.arange(len(mentions))] * 2))
    weights = {"all": others, "nearby": others * 0.5 ** (distances / REACH)}
    weights = {
        name: (each / each.sum(axis=1, keepdims=True).clip(1e-9)).astype(np.float32)[matrix.mention_of_row]
        for name, each in weights.items()
    }
    columns: dict[str, Array] = {}
    for name, table in similarity.items():
        columns |= {f"{name}_{scope}": np.einsum("ij,ij->i", table, each) for scope, each in weights.items()}
        columns[f"{name}_best"] = (table * (weights["all"] > 0)).max(axis=1)
    return columns | {"belief": beliefs, "company": np.count_nonzero(others, axis=1)[matrix.mention_of_row]}


def _incidence(sets: Sequence[Array]) -> Any:
    """Returns a sparse matrix with a row for each set, and a 1 in the column of each of its members."""
    members, columns = np.unique(np.concatenate(sets), return_inverse=True)
    starts = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, starts), (len(sets), len(members) + 1)
    )


def _unit_rows(table: Any) -> Any:
    scales = np.maximum((table * table).sum(axis=1), 1) ** -0.5
    values = table.data * np.repeat(scales, np.diff(table.indptr))
    return sparse.csr_array((values, table.indices, table.indptr), table.shape)
