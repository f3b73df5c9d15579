"""The ranker's local features: those of a candidate that do not depend on how other mentions are linked."""

from collections import Counter
from enum import IntEnum
from operator import attrgetter

import numpy as np

from sensegraph.core.vectors import Array
from sensegraph.linking import string_features
from sensegraph.linking.candidates import Passage, find_antecedents
from sensegraph.linking.context import Context, Vocabulary, beside, stacked
from sensegraph.linking.word_lists import FUNCTION_WORDS
from sensegraph.text import tokenizer
from sensegraph.text.casing import case_of

NEAR, WIDE = 5, 25
"""How many words on each side of a mention make up its near and its wide context."""
_OF_CANDIDATE = "uses named other_number borrowed searched".split()
_OF_PROFILE = "has_article redirects facts inlinks anchors".split()
_OF_MENTION = "phrase_anchors candidates case phrase_words repeats offset antecedents before after".split()


class Neighbour(IntEnum):
    """The kinds of token that may stand beside a mention. They tell "in German" from "a German poet"."""

    NONE, NUMBER, STOP, COMMA, MARK, PLACE, FUNCTION_WORD, ARTICLE, WORD, CAPITALISED = range(10)

    @classmethod
    def of(cls, token: str) -> "Neighbour":
        word = token.lower()
        if word in _NEIGHBOURS:
            return _NEIGHBOURS[word]
        if not token[0].isalpha():
            return cls.NUMBER if token.isdigit() else cls.MARK
        return cls.WORD if token == word else cls.CAPITALISED


_NEIGHBOURS = {
    "": Neighbour.NONE,
    ",": Neighbour.COMMA,
    **dict.fromkeys(".;:", Neighbour.STOP),
    **dict.fromkeys(FUNCTION_WORDS, Neighbour.FUNCTION_WORD),
    **dict.fromkeys(("in", "at", "from"), Neighbour.PLACE),
    **dict.fromkeys(("the", "a", "an"), Neighbour.ARTICLE),
}


class FeatureMatrix:
    """The features of a passage, with a row for each candidate of each mention.

    `columns` holds the features by name, with NaN for an unknown value. `sizes` is each mention's number of
    rows, and `mention_of_row` is each row's mention.
    """

    def __init__(self, passage: Passage, vocabulary: Vocabulary) -> None:
        self.passage = passage
        text, mentions = passage.text, passage.mentions
        self.sizes = np.array([len(mention.candidates) for mention in mentions])
        self.mention_of_row = np.repeat(np.arange(len(mentions)), self.sizes)
        self.candidates = [candidate for mention in mentions for candidate in mention.candidates]
        self.comparisons = [
            string_features.compare(text[mention.start : mention.end], entity.label, passage.language)
            for mention in mentions
            for entity in (each.profile.entity for each in mention.candidates)
        ]
        context = Context(passage)
        self.words = Counter(context.words)
        self.columns = self._counts() | self._in_text(context) | self._vectors(context, vocabulary)

    def _counts(self) -> dict[str, Array]:
        """Returns the columns of counts, priors and string comparisons."""
        text, mentions = self.passage.text, self.passage.mentions
        repeats = Counter(mention.phrase for mention in mentions)
        antecedents = find_antecedents(
            [text[each.start : each.end] for each in mentions], self.passage.language
        )
        of_mention = [
            (
                mention.anchors,
                len(mention.candidates),
                case_of(text[mention.start : mention.end]),
                mention.phrase.count(" "),
                repeats[mention.phrase],
                min(mention.start, 1000),
                len(longer),
                *map(Neighbour.of, beside(text, mention.start, mention.end)),
            )
            for mention, longer in zip(mentions, antecedents, strict=True)
        ]
        of_candidate, of_profile = attrgetter(*_OF_CANDIDATE), attrgetter(*_OF_PROFILE)
        rows = [
            (*of_candidate(each), *of_profile(each.profile), *compared.features)
            for each, compared in zip(self.candidates, self.comparisons, strict=True)
        ]
        table = np.hstack([np.array(rows, np.float32), np.array(of_mention, np.float32)[self.mention_of_row]])
        names = [*_OF_CANDIDATE, *_OF_PROFILE, *string_features.FEATURES, *_OF_MENTION]
        columns = dict(zip(names, table.T, strict=True))
        columns["is_searched"] = np.sign(columns["searched"])
        columns["prior"] = columns["uses"] / (columns["phrase_anchors"] + 0.5)
        columns["phrase_share"] = columns["uses"] / (columns["anchors"] + 0.5)
        logged = ("uses", "facts", "inlinks", "anchors")
        return columns | {name: np.log1p(columns[name].clip(0)) for name in logged}

    def _in_text(self, context: Context) -> dict[str, Array]:
        """Returns the columns that say whether the title's words beyond the phrase occur in the text."""
        running = f" {' '.join(context.words)} "
        wide, near = context.around(WIDE), context.around(NEAR)
        stems = {word[:5] for word in self.words}
        spelt_out = {
            base
            for base in {each.base for each in self.comparisons if each.extra}
            if all(map(self.words.__contains__, base.split())) and f" {base} " in running
        }
        rows = [
            (
                len(present := [word for word in distinctive if word in self.words]) / len(distinctive),
                sum([word[:5] in stems for word in distinctive]) / len(distinctive),
                sum(map(wide[mention_number].__contains__, present)) / len(distinctive),
                sum(map(near[mention_number].__contains__, present)) / len(distinctive),
                max(map(self.words.__getitem__, present), default=0),
                each.base in spelt_out and any(word in each.base for word in distinctive),
            )
            if (distinctive := [word for word in each.extra if len(word) > 3] or each.extra)
            else (np.nan,) * 6
            for each, mention_number in zip(self.comparisons, self.mention_of_row.tolist(), strict=True)
        ]
        names = "extra_in_text extra_stems_in_text extra_wide extra_near extra_count spelt_out".split()
        return dict(zip(names, np.array(rows, np.float32).T, strict=True))

    def _vectors(self, context: Context, vocabulary: Vocabulary) -> dict[str, Array]:
        """Returns the columns of cosines between the candidate's vectors and those of the mention's words."""
        dim, profiles = vocabulary.vectors.shape[1], [each.profile for each in self.candidates]
        rows, texts = np.append(vocabulary.lookup(context.words), -1), {}
        for name, window in (("near", NEAR), ("wide", WIDE)):
            around = rows[context.places_around(window)]
            around[self.sizes == 0] = -1
            texts[name] = vocabulary.directions_of(around.ravel(), np.arange(len(around) + 1) * 2 * window)
        own = [vocabulary.numbers(tokenizer.words(mention.phrase)) for mention in self.passage.mentions]
        texts["own"] = vocabulary.directions(own)
        texts = {name: vectors[self.mention_of_row] for name, vectors in texts.items()}
        texts["whole"] = vocabulary.directions_of(rows, np.array([0, len(rows)]))
        meanings = {
            "centre": stacked([each.context for each in profiles], dim),
            "sense": stacked([each.sense for each in profiles], dim),
            "title": vocabulary.directions([vocabulary.numbers(each.extra) for each in self.comparisons]),
        }
        columns = {}
        for meaning, vectors in meanings.items():
            for name, others in texts.items():
                cosines = np.einsum("ij,ij->i", vectors, others)
                columns[f"{meaning}_{name}"] = np.where(cosines == 0, np.nan, cosines)
        return columns
