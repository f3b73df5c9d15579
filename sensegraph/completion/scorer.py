"""Gives each entity the probability that it is a right answer to a blank.

A text that plainly asks for one relation is answered by the known entity's facts with that relation, all of
which are right. The other entities, and all entities for any other text, are left to the `EntityRanker`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.completion.entity_features import EntityFeatures, Reading
from sensegraph.completion.entity_groups import EntityGroups
from sensegraph.completion.entity_ranker import EntityRanker
from sensegraph.completion.lexicon import Lexicon
from sensegraph.completion.relation_matcher import RelationChoice, RelationMatcher, WordFit
from sensegraph.completion.similar_words import SimilarWords
from sensegraph.completion.wording import Wording
from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.records import Blank
from sensegraph.embeddings.path_ranker.centred_table import CentredTable
from sensegraph.embeddings.path_ranker.features import ONLY_HOP, Paths
from sensegraph.embeddings.path_ranker.predictor import Predictor
from sensegraph.text.thesaurus import HINT, Related

PLAIN = 0.3
"""From this chance of being the fact that is asked for, an entity counts as a plain answer."""
TIE_BREAK = 0.002
"""The share of a plain answer's score that decides its place among the other plain answers."""
_ABOVE_ALL_PATHS = 1000


class Scored(NamedTuple):
    scores: Array
    """The log of each entity's probability."""
    path_scores: Array
    """How well each of the known entity's paths fits the text."""


class Scorer:
    """Scores blanks with a predictor, and with the arrays of its graph's `EntityGroups` and `Lexicon`."""

    def __init__(
        self, predictor: Predictor, arrays: Mapping[str, AnyArray], similar: Sequence[SimilarWords] = ()
    ) -> None:
        self.predictor, self._similar = predictor, similar
        words, groups = Lexicon(arrays), EntityGroups(arrays)
        self.matcher = RelationMatcher(words, groups)
        features = EntityFeatures(predictor, CentredTable("entity", arrays), words, groups)
        self.ranker = EntityRanker(predictor, features)

    def __call__(self, blank: Blank, paths: Paths | None) -> Scored:
        """Scores a blank, given the paths from its known entity. Without them, only the vectors are used."""
        if paths is None:
            return Scored(self._translated(blank), np.empty(0))
        reading = self.read(blank, paths)
        scores, path_scores, (taught, sureness) = self.ranker(reading)
        choice, is_fact, ends = reading.choice, paths.roles[:, 0] == ONLY_HOP, paths.entities[:, 1]
        asked = is_fact * choice.chances[choice.relations.searchsorted(paths.relations[:, 0])]
        # Where only a hint in the thesaurus names a relation, sentences may have taught another meaning.
        fit, relations = reading.fit.features, paths.relations[:, 0]
        is_hinted = (fit["best_word_in_name"] + fit["best_word_in_sentences"])[relations] < HINT + 0.05
        asked[is_hinted & ~np.isin(relations, relations[is_fact & (ends == taught)])] *= 1 - sureness
        rows, which = np.unique(ends[is_fact], return_inverse=True)
        chances = np.bincount(which, asked[is_fact]).clip(max=1)
        is_plain = (chances >= PLAIN) & np.isfinite(scores[rows])
        if not is_plain.any():
            return Scored(scores, path_scores)
        rows, chances = rows[is_plain], chances[is_plain]
        # Unless the text says more than the relation, the order does not depend on how it is worded.
        popularity = np.log1p(self.predictor.knowledge.facts[rows])
        says_more = reading.fit.content_words > 2 and fit["worst_word"][relations[asked.argmax()]] > 0.5
        order = np.exp(scores[rows] - scores[rows].max()) if says_more else popularity / (1 + popularity)
        # Another entity can be right only as far as the plain answers are not.
        scores += np.log1p(-(1 - TIE_BREAK) * chances.max())
        scores[rows] = np.log(chances * (1 - TIE_BREAK * (1 - order)))
        return Scored(scores, np.where(is_fact & np.isin(ends, rows), _ABOVE_ALL_PATHS + asked, path_scores))

    def word_fit(self, blank: Blank) -> tuple[Wording, WordFit]:
        """Returns what the blank's words ask for, and how they fit each relation."""
        wording, alike = Wording.of(blank.pattern, blank.asks_subject), defaultdict[str, list[Related]](list)
        words = sorted({each.text for each in wording.words if each.is_content})
        for similar in self._similar:
            for word, related in similar(words).items():
                alike[word] += related
        return wording, self.matcher.word_fit(wording, alike)

    def read(self, blank: Blank, paths: Paths) -> Reading:
        case = self.predictor.knowledge.blank_features(blank, paths)
        wording, fit = self.word_fit(blank)
        choice = self.matcher.choose(fit, np.unique(paths.relations[:, 0]), len(case.named))
        return Reading(case, wording, fit, choice)

    def choice(self, blank: Blank) -> RelationChoice:
        """Returns the relations that a blank may ask for. It reads only the known entity's own facts."""
        [facts] = self.predictor.knowledge.adjacent([blank.known])
        return self.matcher.choose(self.word_fit(blank)[1], np.unique(facts[:, 0]), 0)

    def _translated(self, blank: Blank) -> Array:
        """Ranks by the pattern's translation or, if the run has none, by that of the likeliest relation."""
        if self.predictor.has_sentences:
            return self.predictor.translated(blank)
        relations, chances, _ = self.choice(blank)
        if not len(relations):
            return self.predictor.normalised(np.zeros(len(self.predictor.rows), np.float32), blank.known)
        scores: Array = self.predictor.predicted(blank.known, int(relations[chances.argmax()]))
        scores += np.log(chances.max())
        return scores
