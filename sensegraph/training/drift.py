"""Reports how far a new run's vectors have drifted from the live ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sensegraph.core.scoring import energy_matrix, half_square
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import SCORES_AT_ONCE, Array, EmbeddingTable, unit
from sensegraph.graph import lookup
from sensegraph.graph.database import Database

CANDIDATES, NEIGHBOURS, SHOWN = 200, 10, 10
"""Finding every entity's neighbours would take quadratic time. So the report takes the `CANDIDATES` whose
vectors turned most, compares their `NEIGHBOURS` nearest entities, and lists the `SHOWN` that lost most."""


def report(
    database: Database, live: Mapping[Space, EmbeddingTable], new: Mapping[Space, EmbeddingTable]
) -> dict[str, Any]:
    """Returns the `vectors` and `moved` sections of a run's report."""
    vectors: dict[str, dict[str, float]] = {}
    moved: list[dict[str, Any]] = []
    for space, table in new.items():
        old = live[space]
        if not table.keys and not old.keys:
            continue
        shared = [key for key in table.keys if key in old.rows]
        vectors[str(space)] = {
            "kept": len(shared),
            "added": len(table.keys) - len(shared),
            "removed": len(old.keys) - len(shared),
        }
        if shared and old.dim == table.dim:
            before, after = (each.lookup(shared).astype(np.float32) for each in (old, table))
            cosines = (unit(before) * unit(after)).sum(axis=1)
            low, median = np.percentile(cosines, [5, 50]).tolist()
            vectors[str(space)] |= {"median_cosine": round(median, 4), "p5_cosine": round(low, 4)}
            if space.label == "Entity":
                if space.metric == "cosine":
                    before, after = unit(before), unit(after)
                moved = _moved(database, shared, cosines, before, after)
    return {"vectors": vectors, "moved": moved}


def _moved(
    database: Database, ids: list[str], cosines: Array, before: Array, after: Array
) -> list[dict[str, Any]]:
    """Lists the entities that lost most of their neighbours, among the entities that both runs have."""
    rows, k = np.argsort(cosines, kind="stable")[:CANDIDATES], min(NEIGHBOURS, len(ids) - 1)
    pairs = zip(_neighbours(before, rows, k), _neighbours(after, rows, k), strict=True)
    lost = np.array([len(set(old) - set(new)) for old, new in pairs])
    most = [at for at in np.argsort(-lost, kind="stable")[:SHOWN] if lost[at]]
    entities = lookup.candidates(database, [ids[rows[at]] for at in most])
    return [
        {**vars(found[0]), "neighbours_lost": int(lost[at]), "cosine": round(float(cosines[rows[at]]), 4)}
        for at, found in zip(most, entities, strict=True)
        if found
    ]


def _neighbours(table: Array, rows: Array, k: int) -> list[list[int]]:
    """Returns the `k` other rows that are nearest each of these rows, by Euclidean distance."""
    halves, found = half_square(table), []
    for part in np.array_split(rows, min(len(rows) * len(table) // SCORES_AT_ONCE + 1, len(rows))):
        distances = energy_matrix(table[part], table, halves)
        distances[np.arange(len(part)), part] = np.inf
        found += np.argpartition(distances, k, axis=1)[:, :k].tolist()
    return found
