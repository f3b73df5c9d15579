"""Trains the predictor: rules and vectors on the graph, and a ranker on facts that they have not seen."""

import time
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sensegraph.core import fingerprints
from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.edge_list import EdgeList
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.progress import log
from sensegraph.core.records import Facts
from sensegraph.embeddings.fact_ranker import (
    adjacency,
    explanations,
    path_rules,
    plausibility,
    relation_profiles,
)
from sensegraph.embeddings.fact_ranker.features import Features
from sensegraph.embeddings.fact_ranker.model import FactRanker
from sensegraph.embeddings.fact_ranker.ranker import Ranker
from sensegraph.embeddings.predictor import article_evidence, hold_out
from sensegraph.embeddings.predictor.examples import ExampleMaker
from sensegraph.embeddings.predictor.settings import PredictorSettings
from sensegraph.embeddings.spec import Trained, TrainingContext, VectorTrainer
from sensegraph.embeddings.warm_start import SEEN, LiveRun
from sensegraph.errors import TrainingError

MOST_CHANGE = 0.2
"""A refresh keeps the ranker until this share of the facts, or of the articles' evidence, has changed."""
FEWEST_HELD_OUT = 20
"""With fewer facts to learn from, the ranker stays as it starts."""


class Trainer:
    def __init__(self, context: TrainingContext, settings: PredictorSettings, transe: VectorTrainer) -> None:
        self._context, self._settings, self._transe = context, settings, transe
        self._edges = edges = EdgeList.of(Facts, context.feed.facts(), context.storage)
        self._started = time.monotonic()
        self._entities, entity_rows = edges.entities.select(storage=context.storage)
        self._relations, relation_rows = edges.relations.select()

        def renumbered(rows: Array) -> Array:
            return np.stack([entity_rows[rows[:, 0]], relation_rows[rows[:, 1]], entity_rows[rows[:, 2]]], 1)

        # Sorting makes the result independent of the order in which the facts were loaded.
        graph = adjacency.build(context.storage.mapped(renumbered, edges.edges), len(self._entities))
        self._facts = np.concatenate(list(graph.triples(len(self._relations))))
        self._from_articles = self._facts[:0]
        if settings.articles:
            first = len(self._relations)
            self._from_articles = article_evidence.edges(context.feed, self._entities, first, context.storage)

    def run(self) -> Trained:
        settings, facts, live = self._settings, self._facts, self._context.live
        valid, change = self._valid(), self._change()
        self._entities.forget_index()
        metrics: dict[str, float] = {"triples": len(facts), "entities": len(self._entities)}
        features = None
        if live and self._context.valid is None and change <= MOST_CHANGE:
            old = np.repeat(2 * live.rows("relations", self._relations), 2) + np.tile(
                [0, 1], len(self._relations)
            )
            ranker = FactRanker.ranker_of(live.state).renumbered(old)
        else:
            ranker, features, fitted = self._fit_ranker(valid)
            metrics, change = metrics | fitted, 0
            live = LiveRun(features.vectors, {}, warm=True) if features else None
        if features is None or len(features.graph.neighbour) < 2 * (len(facts) + len(self._from_articles)):
            del features
            features = self._features(facts, live, resumable=False)
        state: dict[str, AnyArray] = {
            **features.vectors,
            **FactRanker.arrays(features, ranker),
            "log_odds": plausibility.log_odds(features, facts, settings.seed, settings.workers),
            "constant_rules": explanations.typical_constant_rules(features, facts, settings.seed),
            "valid": valid,
            "change": np.array([change, len(self._from_articles)]),
        }
        metrics |= {"rules": len(features.rules.body) + len(state["constant_rules"])}
        metrics |= {"article_edges": len(self._from_articles)} if len(self._from_articles) else {}
        return Trained({}, state, metrics | {"fit_seconds": round(time.monotonic() - self._started, 1)})

    def _fit_ranker(self, valid: Array) -> tuple[Ranker, Features | None, dict[str, float]]:
        """Returns the ranker, the last fold's rules and vectors, and some metrics."""
        settings, directed = self._settings, 2 * len(self._relations)
        folds = hold_out.folds(self._facts, valid, settings.seed)
        if (count := sum(len(fold.held_out) for fold in folds)) < FEWEST_HELD_OUT:
            log.info("There are too few facts to train a ranker on, so the scores will not be calibrated")
            return Ranker.untrained(directed, settings.seed), None, {"held_out": 0}
        maker, features = (
            ExampleMaker(len(folds), settings.seed, settings.workers, self._context.storage),
            None,
        )
        for number, fold in enumerate(folds):
            del features
            features = self._features(
                np.delete(self._facts, fold.hidden, axis=0), None, resumable=number == 0
            )
            maker.add(features, fold.held_out)
        examples, checks, gaps = maker.finished()
        ranker = Ranker.fit(examples, checks, gaps, directed, settings.seed)
        return ranker, features, {"held_out": count, "held_out_mrr": ranker.mean_reciprocal_rank(checks)}

    def _features(self, facts: Array, start: LiveRun | None, resumable: bool) -> Features:
        """Learns vectors and rules from these facts. Only a run's first vectors have a checkpoint."""
        settings, context, relations = self._settings, self._context, len(self._relations)
        context = context._replace(live=start, checkpoints=context.checkpoints if resumable else None)
        edges = replace(self._edges, entities=self._entities, relations=self._relations, edges=facts)
        vectors: Mapping[str, AnyArray] = self._transe.train(edges, settings, context)
        whole = np.concatenate([facts, self._from_articles]) if len(self._from_articles) else facts
        graph = adjacency.build(whole, len(self._entities))
        del whole
        rules = path_rules.learn(graph, relations, settings.rules, settings.seed, settings.workers)
        profiles = relation_profiles.count(graph, relations + len(explanations.FROM_ARTICLES))
        return Features(graph, rules, profiles, {**vectors, "relation": vectors["relation"][:]})

    def _valid(self) -> Array:
        """Returns the usable validation facts that were given, or else those that the live run was given."""
        given, live = self._context.valid, self._context.live
        if given is not None:
            heads, names, tails = ([each[part] for each in given] for part in range(3))
        elif live:
            entities, relations = (PackedKeys(live.state[name]) for name in ("entities", "relations"))
            old = live.state["valid"][:]
            heads, tails = ([live.ids.get(id, id) for id in entities.take(old[:, end])] for end in (0, 2))
            names = relations.take(old[:, 1])
        else:
            return self._facts[:0]
        found = np.stack(
            [self._entities.find(heads), self._relations.find(names), self._entities.find(tails)], 1
        )
        usable: Array = found[(found >= 0).all(axis=1)]
        if given is not None and not len(usable):
            raise TrainingError(
                "None of the validation facts has a head, a relation and a tail that occur in the graph's "
                "facts. Check that the file uses the same ids, or leave out --valid."
            )
        if given is not None and len(usable) < len(given):
            log.info(
                "Left out %s validation facts whose entities or relation have no facts",
                len(given) - len(usable),
            )
        return usable

    def _change(self) -> float:
        """Returns the share of the data that has changed since the live run's ranker was trained."""
        if (live := self._context.live) is None:
            return 1
        seen, (earlier, from_articles) = live.state[SEEN + "facts"], live.state["change"][:].tolist()
        kept = sum(int(known.sum()) for _, known in fingerprints.compared(self._edges.fingerprints, seen))
        of_facts = (len(self._facts) + len(seen) - 2 * kept) / len(seen)
        now = len(self._from_articles)
        return float(earlier + max(of_facts, abs(now - from_articles) / max(now, from_articles, 1)))
