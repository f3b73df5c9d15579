"""How far a run's vectors lie from the live ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sensegraph.core.vectors import SCORES_AT_ONCE, Array, Vectors, unit
from sensegraph.graph import lookup
from sensegraph.graph.database import Database

SUSPECTS, NEIGHBOURS, SHOWN = 200, 10, 10
"""All neighbours would take quadratic time, so only those of the entities that turned most are found."""
ENTITY_SPACES = {"Entity.embedding": "cosine", "Entity.factEmbedding": "distance"}


def report(database: Database, live: Mapping[str, Vectors], new: Mapping[str, Vectors]) -> dict[str, Any]:
    vectors: dict[str, dict[str, float]] = {}
    moved: list[dict[str, Any]] = []
    for place, table in new.items():
        old = live[place]
        shared = [key for key in table.keys if key in old.rows]
        if not table.keys and not old.keys:
            continue
        vectors[place] = {
            "kept": len(shared),
            "added": len(table.keys) - len(shared),
            "removed": len(old.keys) - len(shared),
        }
        if shared and old.values.shape[1] == table.values.shape[1]:
            before, after = (
                each.values[[each.rows[key] for key in shared]].astype(np.float32) for each in (old, table)
            )
            cosines = (unit(before) * unit(after)).sum(axis=1)
            low, median = np.percentile(cosines, [5, 50]).tolist()
            vectors[place] |= {"median_cosine": round(median, 4), "p5_cosine": round(low, 4)}
            if place in ENTITY_SPACES:
                spaces = (unit(before), unit(after)) if ENTITY_SPACES[place] == "cosine" else (before, after)
                moved = _moved(database, shared, cosines, *spaces)
    return {"vectors": vectors, "moved": moved}


def _moved(
    database: Database, ids: list[str], cosines: Array, before: Array, after: Array
) -> list[dict[str, Any]]:
    """Neighbours are sought among the entities that both runs have."""
    suspects, k = np.argsort(cosines, kind="stable")[:SUSPECTS], min(NEIGHBOURS, len(ids) - 1)
    pairs = zip(_neighbours(before, suspects, k), _neighbours(after, suspects, k), strict=True)
    lost = np.array([len(set(old) - set(new)) for old, new in pairs])
    most = [at for at in np.argsort(-lost, kind="stable")[:SHOWN] if lost[at]]
    entities = lookup.candidates(database, [ids[suspects[at]] for at in most])
    return [
        {**vars(found[0]), "neighbours_lost": int(lost[at]), "cosine": round(float(cosines[suspects[at]]), 4)}
        for at, found in zip(most, entities, strict=True)
        if found
    ]


def _neighbours(table: Array, rows: Array, k: int) -> list[list[int]]:
    halves, found = np.square(table).sum(axis=1) / 2, []
    for part in np.array_split(rows, min(len(rows) * len(table) // SCORES_AT_ONCE + 1, len(rows))):
        distances = halves - table[part] @ table.T
        distances[np.arange(len(part)), part] = np.inf
        found += np.argpartition(distances, k, axis=1)[:, :k].tolist()
    return found
