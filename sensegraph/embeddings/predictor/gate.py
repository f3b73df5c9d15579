"""The predictor's metric for the gate: how both runs rank some facts that are hidden from today's graph."""

from collections.abc import Mapping

import numpy as np

from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.vectors import unpack_keys
from sensegraph.embeddings.fact_ranker import adjacency
from sensegraph.embeddings.fact_ranker.explanations import FROM_ARTICLES
from sensegraph.embeddings.fact_ranker.model import FactRanker
from sensegraph.embeddings.spec import GateScores
from sensegraph.embeddings.warm_start import LiveRun

PROBES, ONE_IN = 1000, 10


def scores(live: LiveRun, state: Mapping[str, AnyArray]) -> dict[str, GateScores]:
    """Scores facts that both runs were trained on, so that neither has an advantage.

    The live run is given today's edges, or else any removal of facts would count against the new one.
    """
    new, old = FactRanker(state), FactRanker(live.state)
    relations = unpack_keys(state["relations"][:])
    old_entity = live.rows("entities", PackedKeys(state["entities"]))
    from_articles = len(old.relations) + np.arange(len(FROM_ARTICLES))
    old_relation = np.append(live.rows("relations", relations), from_articles).astype(np.int32)

    def renumbered(triples: Array) -> Array:
        heads, names, tails = triples.T
        return np.stack([old_entity[heads], old_relation[names], old_entity[tails]], axis=1)

    def shared(triples: Array) -> Array:
        kept: Array = triples[(renumbered(triples) >= 0).all(axis=1)]
        return kept

    edges = np.concatenate(list(map(shared, new.features.graph.triples(len(old_relation)))))
    random = np.random.default_rng(0)
    probes = edges[random.choice(len(edges), min(len(edges), 20 * PROBES), replace=False)]
    probes = probes[(probes[:, 1] < len(relations)) & adjacency.holds(old.features.graph, renumbered(probes))]
    if not len(probes := probes[: min(PROBES, len(probes) // ONE_IN)]):
        return {}
    edges = renumbered(np.delete(edges, adjacency.places(edges, probes), axis=0))
    old.use(adjacency.build(edges, len(old.entities)))
    del edges
    before = 1 / old.ranked(renumbered(probes), probes[:0]).rank
    del old
    after = 1 / new.ranked(probes, probes[:0]).rank
    return {"predictions": GateScores(before.reshape(2, -1).mean(0), after.reshape(2, -1).mean(0), False)}
