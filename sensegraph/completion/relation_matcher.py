"""Works out which one relation of the known entity a text asks for, if any.

A log-linear model chooses among the relations that the entity has, those that entities of its kind have but
it lacks, and "none of them". Its weights are the same for every graph, so it needs no labelled sentences.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.completion import lexicon, weights
from sensegraph.completion.entity_groups import EntityGroups
from sensegraph.completion.lexicon import Lexicon
from sensegraph.completion.wording import Wording
from sensegraph.core.disk_array import Array
from sensegraph.text import thesaurus
from sensegraph.text.thesaurus import Related


class WordFit(NamedTuple):
    """How a text's words fit each directed relation."""

    features: dict[str, Array]
    content_words: int
    is_of_kind: Array
    """For each of the known entity's facts, whether it leads to the kind of answer that the text names."""

    def scores(self) -> Array:
        """Returns the weighted sum of the features, for each directed relation."""
        scores: Array = weights.total(weights.RELATION, self.features)
        return scores


class RelationChoice(NamedTuple):
    """The directed relations that a text may ask for. What their chances leave of 1 is for none of them."""

    relations: Array
    chances: Array
    has_facts: Array
    """Whether the known entity has each of them."""


class RelationMatcher:
    """Chooses among the directed relations, which are numbered as `relation_rows` does."""

    def __init__(self, words: Lexicon, groups: EntityGroups) -> None:
        self._lexicon, self._groups, self._count = words, groups, len(groups.facts)
        sizes = groups.sizes[: 2 * self._count].clip(1)
        self._inverses = np.roll(np.arange(2 * self._count), self._count)
        self._priors = {
            "backward": np.repeat([0.0, 1.0], self._count),
            "fanout": np.log(np.tile(groups.facts, 2).clip(1) / sizes[self._inverses]),
        }

    def word_fit(self, wording: Wording, alike: Mapping[str, Sequence[Related]], facts: Array) -> WordFit:
        """Returns the features of every directed relation that depend on the text's words.

        `facts` are the known entity's, as rows of [directed relation, neighbour].
        """
        strengths, coverage, forward = self._lexicon.matches(wording, alike)
        # A relation may lead to the kind that is asked for here, although it seldom does elsewhere.
        noun, kinds, kind_asked = self._lexicon.head_noun(wording)
        is_of_kind = self._groups.holds(kinds if kind_asked > thesaurus.HINT else (), facts[:, 1])
        if is_of_kind.any():
            sides, relations = np.divmod(facts[is_of_kind, 0], self._count)
            np.maximum.at(strengths[noun], (lexicon.TAIL_KIND + sides, relations), kind_asked)
        is_content = np.array([word.is_content and not word.is_apposition for word in wording.words], bool)
        is_apposition = np.array([word.is_apposition for word in wording.words], bool)
        is_focus = np.array([word.is_focus for word in wording.words], bool)
        last, first, head_type, context, stated, tail_kind, head_kind = strengths.transpose(1, 0, 2)

        def directed(forwards: Array, backwards: Array) -> Array:
            return np.concatenate([forwards, backwards], axis=-1)

        def best(table: Array, words: Array) -> Array:
            found: Array = table[words].max(axis=0, initial=0)
            return found

        properties = np.maximum(last, first)
        named = directed(properties, np.maximum(properties, head_type))
        learnt = np.maximum(named, directed(stated, stated))
        around = np.maximum.reduce([head_type, context, tail_kind, head_kind])
        # Any other word than these is likely a verb, which a kind does not account for.
        around[~is_focus & ~is_apposition] *= 0.5
        explained = np.maximum(learnt, directed(around, around))
        focus_named = best(directed(last, head_type), is_focus)
        focus_kind = best(directed(tail_kind, head_kind), is_focus)
        unexplained = 1 - explained[is_content]
        types = self._lexicon.relation_types
        agrees = 0 * types[:, 0] if wording.answer_type is None else types[:, wording.answer_type]
        asks_for_value = wording.answer_type in (thesaurus.TIME, thesaurus.AMOUNT)
        features = {
            "words_in_name": named[is_content].sum(axis=0),
            "best_word_in_name": best(named, is_content),
            "best_word_in_sentences": (best(learnt, is_content) - best(named, is_content)),
            "words_in_sentences": (learnt - named)[is_content].sum(axis=0),
            "focus_words_in_kinds": (explained - learnt)[is_focus].sum(axis=0),
            "other_words_in_kinds": (explained - learnt)[is_content & ~is_focus].sum(axis=0),
            "apposition": best(explained, is_apposition),
            "worst_word": unexplained.max(axis=0, initial=0),
            "function_word": best(named, ~is_content) * (1 - best(named, is_content)),
            "property_covered": directed(*coverage[[lexicon.PROPERTY] * 2]),
            "name_covered": np.maximum(
                np.tile(coverage[: lexicon.HEAD_TYPE].max(axis=0), 2),
                directed(0 * forward, coverage[lexicon.HEAD_TYPE]),
            ),
            "focus_in_name": focus_named,
            "focus_in_kinds": focus_kind,
            "focus_missed": is_focus.any() * (1 - np.maximum(focus_named, focus_kind)),
            "kind_conflicts": (kind_asked - np.maximum(focus_named, focus_kind)).clip(0) ** 2,
            "type_agrees": agrees,
            "type_conflicts": (wording.answer_type is not None) * (1 - agrees) * types.max(axis=1),
            "value_missed": asks_for_value * (1 - agrees),
            "direction": directed(forward, -forward),
        }
        return WordFit(features, int(is_content.sum()), is_of_kind)

    def features(self, fit: WordFit, own: Array, names: int) -> tuple[Array, dict[str, Array]]:
        """Returns the relations that the text may ask for, and their features.

        `own` holds the directed relations that the known entity has, each once. `names` is how many other
        entities the text names. "None of them" has a score of zero.
        """
        usual = np.zeros(2 * self._count, np.float32)
        for relation in self._inverses[own].tolist():
            groups, shares = self._groups.overlaps(relation)
            usual[self._inverses[groups[groups < len(usual)]]] += shares[groups < len(usual)] / len(own)
        has = np.isin(np.arange(len(usual)), own)
        relations = np.flatnonzero(has | (usual > 0))
        has, both_ways = has[relations], np.minimum(usual, usual[self._inverses])[relations] > 0.05
        features = {name: values[relations] for name, values in (fit.features | self._priors).items()}
        ones = np.ones(len(relations))
        return relations, features | {
            "direction_matters": features["direction"] * both_ways,
            "has_facts": has,
            "usual_if_lacking": ~has * np.log(usual[relations] + 0.001),
            "usual": has * np.log(usual[relations] + 0.01),
            "content_words": ones * fit.content_words,
            "no_content_words": ones * (fit.content_words == 0),
            "names": ones * names,
            "bias": ones,
        }

    def choose(self, fit: WordFit, own: Array, names: int) -> RelationChoice:
        """Returns the chance of each relation. The arguments are those of `features`."""
        relations, features = self.features(fit, own, names)
        odds = np.exp(weights.total(weights.RELATION, features).clip(-80, 80))
        return RelationChoice(relations, odds / (1 + odds.sum()), features["has_facts"])
