"""TRANSFER's metric for the gate: link prediction on the facts that the trainer chose as probes."""

from collections.abc import Sequence

import numpy as np

from sensegraph.core.records import Triple
from sensegraph.core.scoring import energy, energy_matrix, ranks
from sensegraph.core.vectors import Array, unpack_keys
from sensegraph.embeddings.spec import Baseline, Feed, GateScores, Tables, Trained

DISTRACTORS = 1000
"""The most wrong answers that each right one is ranked against."""


def scores(_: Feed, live: Baseline, new: Trained) -> dict[str, GateScores] | None:
    """Scores the probes. A run has none to score if it was not given the live run to choose them by."""
    if "probes" not in new.state:
        return None
    entities, relations = (unpack_keys(new.state[name]) for name in ("entities", "relations"))
    probes = [
        Triple(entities[head], relations[name], entities[tail]) for head, name, tail in new.state["probes"]
    ]
    if not probes:
        return {}
    shared = [key for key in entities if key in live.vectors["Entity.factEmbedding"].rows]
    distractors = [shared[row] for row in np.random.default_rng(0).permutation(len(shared))[:DISTRACTORS]]
    before, after = (_reciprocal_ranks(probes, distractors, run.vectors) for run in (live, new))
    return {"facts": GateScores(before, after, held_out=len(new.state["withheld_facts"]) > 0)}


def _reciprocal_ranks(probes: Sequence[Triple], distractors: Sequence[str], tables: Tables) -> Array:
    """Returns, for each fact, the mean of the reciprocal ranks of its tail and of its head."""
    entities, (heads, names, tails) = tables["Entity.factEmbedding"], zip(*probes, strict=True)
    wrong, found = entities.lookup(distractors), []
    for given, place, asked in ((heads, "embedding", tails), (tails, "inverseEmbedding", heads)):
        starts, translations = entities.lookup(given), tables[f"Relation.{place}"].lookup(names)
        own = energy(starts, translations, entities.lookup(asked))
        rivals = energy_matrix(starts + translations, wrong)
        rivals[np.array(asked)[:, None] == np.array(distractors)] = np.inf
        found.append(1 / ranks(-np.column_stack([own, rivals]), np.zeros(len(own), np.int64)))
    means: Array = np.mean(found, axis=0)
    return means
