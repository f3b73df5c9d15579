"""Ranks every entity for a blank, and says how likely it is that the first one is right at all.

A log-linear model of `entity_features.py` gives each entity a share. A logistic model then scales the shares
down, which leaves room for an answer that is not in the graph. Both come with two sets of weights: one for
when the run has a path ranker that was trained on sentences, and one for when it has none.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sensegraph.completion import weights
from sensegraph.completion.entity_features import EVERY, EntityFeatures, Feature, Reading
from sensegraph.core.disk_array import Array
from sensegraph.embeddings.path_ranker.features import ONLY_HOP
from sensegraph.embeddings.path_ranker.predictor import Predictor
from sensegraph.text import patterns

LOWEST = -30
"""A log-probability is raised to this before it is used as a feature."""


class Ranking(NamedTuple):
    """The ranking of all entities for one blank."""

    scores: Array
    """The log of each entity's probability."""
    path_scores: Array
    """How well each of the known entity's paths fits the text."""
    taught: tuple[int, float]
    """The path ranker's own first choice, with its probability times the trust in that ranker."""


class EntityRanker:
    """Weighs the entities' features, and the path ranker's scores if the predictor has one."""

    def __init__(self, predictor: Predictor, features: EntityFeatures) -> None:
        self._predictor, self._features = predictor, features

    def __call__(self, reading: Reading) -> Ranking:
        """Ranks the entities.

        The two sets of weights are mixed by the trust in the path ranker. So a few labelled sentences, which
        would have the ranker give their kind of answer to any text, count only for texts like them.
        """
        path_scores, ranked = reading.path_scores(), None
        trust = self._predictor.trust(reading.case.blank)
        models = [(1 - trust, weights.ENTITY, weights.CONFIDENCE)]
        if trust:
            ranked, fits = self._predictor.ranked(reading.case)
            path_scores += trust * (fits - path_scores) / 2
            models.append((trust, weights.ENTITY_WITH_SENTENCES, weights.CONFIDENCE_WITH_SENTENCES))
        table = np.zeros((len(models), len(self._predictor.rows)), np.float32)
        for name, rows, values in self.features(reading, ranked):
            for scores, (_, weight, _) in zip(table, models, strict=True):
                scores[rows] += weight.get(name, 0) * values
        for scores, (share, _, confidence) in zip(table, models, strict=True):
            self._predictor.normalised(scores, reading.case.blank.known)
            features = evidence(reading, scores, ranked)
            first = -np.logaddexp(0, -weights.total(confidence, features))
            # The first entity gets that probability, unless all would then add up to more than 1.
            scores += np.log(share) + min(first - features["share"], 0)
        taught = (-1, 0) if ranked is None else (int(ranked.argmax()), trust * float(np.exp(ranked.max())))
        return Ranking(np.logaddexp.reduce(table), path_scores, taught)

    def features(self, reading: Reading, ranked: Array | None) -> Iterator[Feature]:
        """Yields the entities' features. `ranked` holds the path ranker's log-probabilities."""
        yield from self._features(reading)
        if ranked is not None:
            yield "ranker", EVERY, ranked.clip(min=LOWEST)


def evidence(reading: Reading, scores: Array, ranked: Array | None) -> dict[str, float]:
    """Returns the features that tell whether the entity with the highest of these log-shares is right."""
    best, (roles, relations, reached, _) = int(scores.argmax()), reading.case.paths
    is_leading, is_fact = reached[:, 1] == best, roles[:, 0] == ONLY_HOP
    direct, longer = relations[is_leading & is_fact, 0], relations[is_leading & ~is_fact]
    fit, (_, chances, has_facts) = reading.fit.features, reading.choice
    matches = reading.case.match_strengths[reading.case.text_matches[:, 0] == best]
    # The path ranker answers even a short question of whose words it knows none, with the usual neighbour.
    is_asked = ranked is not None and patterns.is_question(reading.case.blank.pattern)
    understood = (fit["best_word_in_name"] + fit["best_word_in_sentences"])[direct].max(initial=0)
    return {
        "bias": 1,
        "not_understood": is_asked * (1 - understood) / max(reading.fit.content_words, 1),
        "share": max(float(scores[best]), LOWEST),
        "ranker_share": 0 if ranked is None else max(float(ranked[best]), LOWEST),
        "has_fact": len(direct) > 0,
        "words_in_name": fit["best_word_in_name"][direct].max(initial=0),
        "words_in_sentences": fit["best_word_in_sentences"][direct].max(initial=0),
        "words_in_path": fit["best_word_in_name"][longer].min(axis=1, initial=1).max(initial=0),
        "in_text": min(float(matches.sum()), 3),
        "content_words": np.log1p(reading.fit.content_words),
        "relation_lacking": chances[~has_facts].sum(),
        "relation_held": chances[has_facts].sum(),
        "value_missed": fit["value_missed"][direct].min(initial=fit["value_missed"].max(initial=0)),
    }
