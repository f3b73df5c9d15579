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
from sensegraph.completion.plain_answers import TIE_BREAK, plain_answers
from sensegraph.completion.relation_matcher import RelationChoice, RelationMatcher, WordFit
from sensegraph.completion.similar_words import SimilarWords
from sensegraph.completion.wording import Wording
from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.records import Blank
from sensegraph.embeddings.path_ranker.centred_table import CentredTable
from sensegraph.embeddings.path_ranker.features import ONLY_HOP, Paths
from sensegraph.embeddings.path_ranker.predictor import Predictor
from sensegraph.text.thesaurus import Related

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
        scores, path_scores, _ = ranking = self.ranker(reading)
        plain = plain_answers(reading, ranking, self.predictor.knowledge.facts)
        # Another entity can be right only as far as the plain answers are not.
        scores += np.log1p(-(1 - TIE_BREAK) * plain.scores.max(initial=0))
        scores[plain.rows] = np.log(plain.scores)
        return Scored(scores, np.where(plain.asked > 0, _ABOVE_ALL_PATHS + plain.asked, path_scores))

    def word_fit(self, blank: Blank, facts: Array) -> tuple[Wording, WordFit]:
        """Returns what the blank's words ask for, and how they fit each relation."""
        wording, alike = Wording.of(blank.pattern, blank.asks_subject), defaultdict[str, list[Related]](list)
        words = sorted({each.text for each in wording.words if each.is_content})
        for similar in self._similar:
            for word, related in similar(words).items():
                alike[word] += related
        return wording, self.matcher.word_fit(wording, alike, facts)

    def read(self, blank: Blank, paths: Paths) -> Reading:
        """Returns all that is known of a blank before its candidates are scored."""
        case = self.predictor.knowledge.blank_features(blank, paths)
        is_fact = paths.roles[:, 0] == ONLY_HOP
        wording, fit = self.word_fit(
            blank, np.stack([paths.relations[is_fact, 0], paths.entities[is_fact, 1]], 1)
        )
        choice = self.matcher.choose(fit, np.unique(paths.relations[:, 0]), len(case.named))
        return Reading(case, wording, fit, choice)

    def choice(self, blank: Blank) -> RelationChoice:
        """Returns the relations that a blank may ask for. It reads only the known entity's own facts."""
        [facts] = self.predictor.knowledge.adjacent([blank.known])
        return self.matcher.choose(self.word_fit(blank, facts)[1], np.unique(facts[:, 0]), 0)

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
