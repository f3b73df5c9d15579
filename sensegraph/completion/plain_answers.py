"""Answers a text that plainly asks for one relation, by the known entity's facts with that relation."""

from typing import NamedTuple

import numpy as np

from sensegraph.completion.entity_features import Reading
from sensegraph.completion.entity_ranker import Ranking
from sensegraph.core.disk_array import Array
from sensegraph.embeddings.path_ranker.features import ONLY_HOP
from sensegraph.text.thesaurus import HINT

PLAIN = 0.3
"""From this chance of being the fact that is asked for, an entity counts as a plain answer."""
TIE_BREAK = 0.002
"""The share of a plain answer's score that decides its place among the other plain answers."""
OTHER_KIND = 0.4
"""What is left of an answer that is not known to be of the kind that is asked for, if another one is."""


class PlainAnswers(NamedTuple):
    rows: Array
    scores: Array
    """Each one's probability."""
    asked: Array
    """For each of the known entity's paths, the chance that it is the fact that is asked for."""


def plain_answers(reading: Reading, ranking: Ranking, fact_counts: Array) -> PlainAnswers:
    """Returns the plain answers, of which there may be none. `fact_counts` has a number for each entity."""
    paths, choice, fit = reading.case.paths, reading.choice, reading.fit.features
    # The paths of one hop come first, in the order of the known entity's facts.
    count = int(np.count_nonzero(paths.roles[:, 0] == ONLY_HOP))
    relations, ends = paths.relations[:count, 0], paths.entities[:count, 1]
    if not count:
        return PlainAnswers(ends, np.empty(0), np.empty(0))
    asked = choice.chances[choice.relations.searchsorted(relations)]

    # Where only a hint in the thesaurus names a relation, sentences may have taught another meaning.
    taught, sureness = ranking.taught
    is_hinted = (fit["best_word_in_name"] + fit["best_word_in_sentences"])[relations] < HINT + 0.05
    asked[is_hinted & ~np.isin(relations, relations[ends == taught])] *= 1 - sureness
    # "Which state is Boston in?" does not ask for everything that contains Boston.
    is_of_kind = reading.fit.is_of_kind
    asked[~is_of_kind & np.isin(relations, relations[is_of_kind])] *= OTHER_KIND

    rows, which = np.unique(ends, return_inverse=True)
    chances, best = np.bincount(which, asked).clip(max=1), asked.argmax()
    if asked[best] >= PLAIN:
        equals = which[(relations == relations[best]) & (asked == asked[best])]
        chances[equals] = chances[equals].mean()
    is_plain = (chances >= PLAIN) & np.isfinite(ranking.scores[rows])

    # Equal answers come in the ranking's order. But unless the text says more than the relation, the first of
    # them must not depend on how it is worded: it is the one with most facts to the known entity, and in all.
    order = np.argsort(np.argsort(ranking.scores[rows], kind="stable")) / len(rows)
    if reading.fit.content_words <= 2 or fit["worst_word"][relations[best]] <= 0.5:
        order[np.lexsort([-rows, fact_counts[rows], np.bincount(which), chances])[-1]] = 1
    scores = chances[is_plain] * (1 - TIE_BREAK * (1 - order[is_plain]))
    return PlainAnswers(
        rows[is_plain], scores, np.pad(asked * is_plain[which], (0, len(paths.roles) - count))
    )
