"""The linkers that need no ranker: that of Cao et al. 2017 (eq. 8), and the most frequent entity."""

import numpy as np

from sensegraph.core.vectors import Array, unit
from sensegraph.linking.candidates import Passage
from sensegraph.linking.context import Context, Vocabulary, stacked

NEIGHBOURS = 10
"""How many mentions on each side the global term reads."""
FLOOR = 1e-3
"""Lower cosines are raised to this value. A missing vector gets it too."""


def by_prior(passage: Passage) -> list[Array]:
    """Scores each mention's candidates by how many of the phrase's anchors lead to them.

    A tie goes to the entity with more anchors in total.
    """
    return [
        _shares(
            np.array([each.uses + (1 - 1 / (2 + each.profile.anchors)) / 1000 for each in mention.candidates])
        )
        for mention in passage.mentions
    ]


def in_order(
    passage: Passage, vocabulary: Vocabulary, window: int, exponent: float, simplest_first: bool
) -> list[Array]:
    """Scores each mention's candidates by local similarity × global similarity × prior.

    The global term reads the senses that have been chosen so far. Mentions are decided from left to right
    (l2r), or with `simplest_first` from the fewest candidates to the most (s2c).
    """
    mentions, dim = passage.mentions, vocabulary.vectors.shape[1]
    around = [vocabulary.numbers(words) for words in Context(passage).around(window)]
    contexts = vocabulary.directions(around, weighted=False)
    chosen = np.zeros((len(mentions), dim), np.float32)
    scores = [np.empty(0)] * len(mentions)
    for at in sorted(range(len(mentions)), key=lambda at: simplest_first * len(mentions[at].candidates)):
        if profiles := [each.profile for each in mentions[at].candidates]:
            senses = stacked([each.sense for each in profiles], dim)
            neighbours = unit(
                chosen[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1].sum(axis=0, keepdims=True)
            )
            local = stacked([each.context for each in profiles], dim) @ contexts[at]
            # The prior's denominator, all anchors, is the same for every candidate.
            prior = np.array([max(each.anchors, 0.5) for each in profiles]) ** exponent
            scores[at] = _shares(local.clip(FLOOR) * (senses @ neighbours[0]).clip(FLOOR) * prior)
            chosen[at] = senses[scores[at].argmax()]
    return scores


def _shares(weights: Array) -> Array:
    shares: Array = weights / weights.sum()
    return shares
