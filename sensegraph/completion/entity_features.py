"""The features by which every entity is ranked for a text that is more than a plain request for one fact.

They hold no word and no relation of any particular graph, so the same weights serve all graphs.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sensegraph.completion.entity_groups import EntityGroups
from sensegraph.completion.lexicon import Lexicon
from sensegraph.completion.relation_matcher import RelationChoice, WordFit
from sensegraph.completion.wording import Wording
from sensegraph.core.disk_array import Array
from sensegraph.core.vectors import unit
from sensegraph.embeddings.path_ranker.centred_table import CentredTable
from sensegraph.embeddings.path_ranker.features import NAMED, ONLY_HOP, BlankFeatures
from sensegraph.embeddings.path_ranker.predictor import Predictor

KIND_SAMPLE = 50
"""How many entities stand for their kind."""
PREDICTED_RELATIONS = 3
"""For how many of the likeliest relations the vectors predict a tail."""
SHARPNESS = 0.5
"""The scale of a relation's score in a path. Long texts match many relations by chance."""
_MATCHES = "named", "beside_word", "beside_name", "shares_text", "shares_known"
"""The features for `features.MATCH_KINDS`."""
EVERY = slice(None)

Feature = tuple[str, Array | slice, Array | float]
"""A feature's name, some distinct entities, and its values for them. It is zero for all others."""


class Reading(NamedTuple):
    """All that is known of a blank before its candidates are scored."""

    case: BlankFeatures
    wording: Wording
    fit: WordFit
    choice: RelationChoice

    def path_scores(self) -> Array:
        """Returns the log of the chance that a walk takes each path, if it is steered by the text's words."""
        roles, relations, _, log_fanout = self.case.paths
        fit, is_short = SHARPNESS * self.fit.scores(), roles[:, 0] == ONLY_HOP
        own = fit[np.unique(relations[:, 0])]
        first = fit[relations[:, 0]] - (np.logaddexp.reduce(own) if len(own) else 0)
        scores: Array = (
            first + np.where(is_short, 0, fit[relations[:, 1]] - fit.max(initial=0)) - log_fanout.sum(axis=1)
        )
        return scores


class EntityFeatures:
    """Computes the features from the paths, the other names in the text, the kinds and the vectors."""

    def __init__(
        self, predictor: Predictor, vectors: CentredTable, words: Lexicon, groups: EntityGroups
    ) -> None:
        self._predictor, self._vectors, self._lexicon, self._groups = predictor, vectors, words, groups

    def __call__(self, reading: Reading) -> Iterator[Feature]:
        """Yields the features one at a time, so that few arrays of all entities exist at once."""
        yield "popularity", EVERY, np.log1p(self._predictor.knowledge.facts, dtype=np.float32)
        yield from _of_paths(reading, self._predictor.knowledge.facts)
        yield from _of_text_matches(reading)
        yield from self._of_names(reading)
        yield from self._of_kinds(reading.wording)
        yield from self._of_vectors(reading)

    def _of_names(self, reading: Reading) -> Iterator[Feature]:
        """Yields the features of the facts of the other entities that the text names."""
        fit = SHARPNESS * reading.fit.scores()
        for facts in reading.case.facts_of_named:
            if len(facts):
                relations, which, fanout = np.unique(facts[:, 0], return_inverse=True, return_counts=True)
                own = np.exp(fit[relations] - np.logaddexp.reduce(fit[relations]))
                ends, end = np.unique(facts[:, 1], return_inverse=True)
                yield "name_steered", ends, np.log1p(1000 * np.bincount(end, (own / fanout)[which]))

    def _of_kinds(self, wording: Wording) -> Iterator[Feature]:
        nouns = [word for word in wording.words if word.is_focus]
        focus = self._lexicon.groups(nouns)
        yield "focus_kind", EVERY, self._in_groups(focus)
        _, closest, _ = self._lexicon.head_noun(wording)
        yield "head_noun_kind", EVERY, self._in_groups(dict.fromkeys(closest, 1))
        if closest:
            largest = max(closest, key=self._groups.sizes.__getitem__)
            yield "like_kind", EVERY, self._cosines(self._groups.sample(largest, KIND_SAMPLE).tolist())
        for word in nouns[-2:]:
            yield "focus_in_name", self._predictor.knowledge.named_with(word.text), 1
        rest = self._lexicon.groups(word for word in wording.words if word.is_content and not word.is_focus)
        yield "other_kind", EVERY, self._in_groups({group: 1 for group in rest if rest[group] == 1})
        typed = np.flatnonzero(self._lexicon.group_types == wording.answer_type)
        yield "answer_type", EVERY, self._in_groups(dict.fromkeys(typed.tolist(), 1))
        if wording.answer_type is not None:
            others = np.flatnonzero(
                (self._lexicon.group_types >= 0) & (self._lexicon.group_types != wording.answer_type)
            )
            yield "other_type", EVERY, self._in_groups(dict.fromkeys(others.tolist(), 1))

    def _in_groups(self, strengths: Mapping[int, float]) -> Array:
        """Returns for each entity the greatest strength of a group that it is in."""
        values = np.zeros(len(self._predictor.rows), np.float32)
        for group in sorted(strengths, key=strengths.__getitem__):
            for rows in self._groups.members(group):
                values[rows] = strengths[group]
        return values

    def _cosines(self, rows: list[int]) -> Array:
        """Returns each entity's cosine with the mean of these."""
        cosines = np.zeros((1, len(self._predictor.rows)), np.float32)
        self._vectors.add_products(cosines, unit(self._vectors.take(rows).sum(axis=0, keepdims=True)))
        return cosines.ravel()

    def _of_vectors(self, reading: Reading) -> Iterator[Feature]:
        known, named = reading.case.blank.known, reading.case.named
        yield "like_known", EVERY, self._cosines([known])
        if named:
            yield "like_named", EVERY, self._cosines(named)
        relations, chances, _ = reading.choice
        likeliest = np.argsort(-chances, kind="stable")[:PREDICTED_RELATIONS]
        shares = chances[likeliest] ** SHARPNESS
        predicted = np.zeros(len(self._predictor.rows), np.float32)
        for relation, share in zip(
            relations[likeliest].tolist(), (shares / shares.sum()).tolist(), strict=True
        ):
            predicted += share * np.exp(self._predictor.predicted(known, relation))
        yield "predicted", EVERY, np.log1p(1e5 * predicted)


def _of_paths(reading: Reading, facts: Array) -> Iterator[Feature]:
    roles, relations, reached, log_fanout = reading.case.paths
    steered, blind = np.exp(reading.path_scores()), np.exp(-log_fanout.sum(axis=1))
    in_name = reading.fit.features["best_word_in_name"]
    for hops, chosen in (("one", roles[:, 0] == ONLY_HOP), ("two", roles[:, 0] != ONLY_HOP)):
        ends, which = np.unique(reached[chosen, 1], return_inverse=True)
        words = np.zeros(len(ends))
        np.maximum.at(words, which, in_name[relations[chosen, int(hops == "two")]])
        yield f"{hops}_hop", ends, 1
        yield f"{hops}_hop_popularity", ends, np.log1p(facts[ends])
        yield f"{hops}_hop_of_hub", ends, np.log1p(facts[reading.case.blank.known])
        yield f"{hops}_hop_paths", ends, np.log(np.bincount(which))
        yield f"{hops}_hop_walk", ends, np.log1p(100 * np.bincount(which, blind[chosen]))
        yield f"{hops}_hop_steered", ends, np.log1p(1000 * np.bincount(which, steered[chosen]))
        yield f"{hops}_hop_words", ends, words


def _of_text_matches(reading: Reading) -> Iterator[Feature]:
    entities, kinds = reading.case.text_matches.T
    offers_choice = any(word.text == "or" for word in reading.wording.words)
    for kind, name in enumerate(_MATCHES):
        rows, which = np.unique(entities[kinds == kind], return_inverse=True)
        strengths = np.bincount(which, reading.case.match_strengths[kinds == kind])
        yield "offered_as_choice" if kind == NAMED and offers_choice else name, rows, strengths
