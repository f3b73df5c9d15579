"""Mention detection: finds the phrases of a text that are worth linking."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from sensegraph.core.records import Span
from sensegraph.core.vectors import Array
from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking.candidates import SHORT_FORM_WORDS, short_forms
from sensegraph.linking.tokens import Tokens
from sensegraph.text import phrases, tokenizer, typography
from sensegraph.text.casing import CAPITALISED, CAPITALS, CASES, LOWER
from sensegraph.text.phrase_matcher import find_phrases, first_with_prefix, longest_matches

MIN_FOR_WORDS, MIN_FOR_NAMES, MIN_FOR_ACRONYMS = 0.3, 0.06, 0.025
"""The link probability that a phrase needs if it is in lower case, capitalised or an acronym."""
SMOOTHING = 2
"""How many articles without a link are added to a phrase's counts. One link in one article says little."""
MAX_NAME_TOKENS, FREQUENT_WORD = 8, 50
"""For names without counts: the most tokens in one, and the corpus count from which a single word is taken
for an ordinary word.
"""
_JOINS = frozenset("of the and for in on a an to de du la le van von der da di al s - ' . & , :".split())
"""The tokens that may stand between the capitalised words of a name."""


class NGram(NamedTuple):
    """The tokens from `first` to `last`, inclusive, of the text with this index in a batch."""

    text: int
    first: int
    last: int


class Counts(NamedTuple):
    """How many articles link a mention and how many contain it, for each letter case."""

    linked: list[int]
    found: list[int]

    @classmethod
    def joined(cls, rows: Sequence[list[int]]) -> "Counts":
        """Returns a phrase's counts, given those that are stored for each of its typographies.

        Each typography is linked on its own, but is found wherever any of them occurs.
        """
        if len(rows) == 1:
            return cls(rows[0][: len(CASES)], rows[0][len(CASES) :])
        table = np.array(rows)
        linked, found = table[:, : len(CASES)].sum(axis=0), table[:, len(CASES) :].max(axis=0)
        return cls(linked.tolist(), np.maximum(linked, found).tolist())

    def is_common(self) -> bool:
        """Returns whether the phrase is often written in lower case, as a common word is."""
        return self.found[LOWER] > self.found[CAPITALISED] / 2


def detect(
    alias_table: AliasTable, texts: Sequence[str], labelled_phrases: Collection[str]
) -> list[list[Span]]:
    """Returns the spans of each text's mentions, in order and without overlaps.

    `labelled_phrases` are the mentions of users' labelled documents, which need no link probability.
    """
    if not texts:
        return []
    tokenized = list(map(Tokens, texts))
    mentions, labelled = _mentions(alias_table, tokenized, sorted(labelled_phrases))
    worth: list[set[NGram]] = [set() for _ in texts]
    common: list[set[int]] = [set() for _ in texts]
    for ngram, counts in mentions.items():
        if _is_worth_linking(tokenized[ngram.text], ngram.first, ngram.last, counts):
            worth[ngram.text].add(ngram)
        if ngram.first == ngram.last and counts.is_common():
            common[ngram.text].add(ngram.first)
    for ngram in [*labelled, *_uncounted_names(alias_table, tokenized, mentions)]:
        if ngram.first < ngram.last or ngram.first not in common[ngram.text]:
            worth[ngram.text].add(ngram)
    return [_choose(*each, alias_table.language) for each in zip(tokenized, worth, common, strict=True)]


def _mentions(
    alias_table: AliasTable, tokenized: list[Tokens], labelled_phrases: list[str]
) -> tuple[dict[NGram, Counts], list[NGram]]:
    """Returns the n-grams that have link counts, and those that are labelled phrases.

    The labelled phrases must be sorted, and one of a single lower-case token is ignored. The graph is asked
    once for each length of n-gram.
    """
    firsts = [(number, at) for number, text in enumerate(tokenized) for at in range(len(text.spans))]
    max_lengths = np.array([length for text in tokenized for length in text.max_phrase_lengths()], np.int64)

    def look_up(starts: Array, length: int) -> tuple[list[tuple[NGram, Counts | None, bool]], list[bool]]:
        ngrams = [NGram(text, at, at + length - 1) for text, at in map(firsts.__getitem__, starts.tolist())]
        written = [tokenized[text].phrase(first, last) for text, first, last in ngrams]
        known = _look_up(alias_table, set(written), labelled_phrases)
        results = [
            (ngram, *known[each]) for ngram, each in zip(ngrams, written, strict=True) if each in known
        ]
        return results, [each in known for each in written]

    found, labelled = {}, []
    for _, length, results in find_phrases(max_lengths, look_up):
        for ngram, counts, is_labelled in results:
            if counts:
                found[ngram] = counts
            if is_labelled and (length > 1 or tokenized[ngram.text].has_capital(ngram.first, ngram.last)):
                labelled.append(ngram)
    return found, labelled


def _look_up(
    alias_table: AliasTable, written: set[str], labelled_phrases: list[str]
) -> dict[str, tuple[Counts | None, bool]]:
    """Returns (counts, whether it is labelled) for the phrases that begin a mention or a labelled phrase."""
    texts = {phrase: phrases.mention_texts(phrase, alias_table.language) for phrase in written}
    stored, found = alias_table.phrases(chain.from_iterable(texts.values())), {}
    for phrase, its_texts in texts.items():
        key = phrases.key(phrase, alias_table.language) if labelled_phrases else ""
        label = first_with_prefix(labelled_phrases, key) if key else None
        if label or not stored.keys().isdisjoint(its_texts):
            rows = [row for text in its_texts if (row := stored.get(text))]
            found[phrase] = Counts.joined(rows) if rows else None, label == key
    return found


def _is_worth_linking(text: Tokens, first: int, last: int, counts: Counts) -> bool:
    """Returns whether the phrase's link probability is high enough for the way that it is written."""
    (linked, found), written = counts, text.cases[first]
    overall = sum(linked) / (sum(found) + SMOOTHING)
    # Any word has capitals at the start of a sentence, or in a headline.
    explained = text.is_headline(first, last) or (text.opens_sentence(first) and written != CAPITALS)
    if not text.has_capital(first, last) or (explained and counts.is_common()):
        return (linked[LOWER] + overall) / (found[LOWER] + 1 + SMOOTHING) >= MIN_FOR_WORDS or (
            overall >= MIN_FOR_WORDS and found[LOWER] <= SMOOTHING < sum(found)
        )
    # Where few articles write it this way, its other letter cases count too.
    probability = (linked[written] + overall) / (found[written] + 1)
    if written == CAPITALS and not counts.is_common():
        probability = max(probability, overall)
    is_acronym = text.phrase(first, last).isupper() and (first < last or len(text.written[first]) > 1)
    return probability >= (MIN_FOR_ACRONYMS if is_acronym and not explained else MIN_FOR_NAMES)


def _uncounted_names(
    alias_table: AliasTable, tokenized: list[Tokens], mentions: Mapping[NGram, Counts]
) -> list[NGram]:
    """Returns the capitalised n-grams that are the name of an entity and have no link counts."""
    ngrams, variants = {}, cache(typography.variants)
    for number, text in enumerate(tokenized):
        for first in (at for at, written in enumerate(text.cases) if written != LOWER):
            for last in range(first, min(first + MAX_NAME_TOKENS, len(text.spans))):
                if text.cases[last] != LOWER or text.written[last][0] in "0123456789+#":
                    if (ngram := NGram(number, first, last)) not in mentions:
                        name = " ".join(text.phrase(first, last).split())
                        ngrams[ngram] = names = set(variants(name))
                        if text.is_headline(first, last):
                            names |= {each.title() for each in names}
                elif text.written[last] not in _JOINS:
                    break
    asked = set().union(*ngrams.values())
    named = alias_table.named(asked).keys() | alias_table.qualified(asked).keys()
    found = [ngram for ngram, names in ngrams.items() if not named.isdisjoint(names)]
    single = {
        ngram: tokenizer.lower(tokenized[ngram.text].written[ngram.first], alias_table.language)
        for ngram in found
        if ngram.first == ngram.last
    }
    words = alias_table.words(single.values())

    def is_word(ngram: NGram) -> bool:
        """Returns whether the n-gram is an ordinary word, which the articles use but never link.

        The word must be frequent, unless a sentence's start or a headline explains its capital.
        """
        text, word = tokenized[ngram.text], words.get(single.get(ngram, ""))
        explained = text.opens_sentence(ngram.first) or text.is_headline(ngram.first, ngram.last)
        return word is not None and (explained or word.occurrences >= FREQUENT_WORD)

    return [ngram for ngram in found if not is_word(ngram)]


def _choose(text: Tokens, ngrams: set[NGram], common: set[int], language: str) -> list[Span]:
    """Returns the spans of the n-grams and of their short forms. Of those that overlap, the longest wins.

    `common` holds the positions of the tokens that are common words.
    """
    found = [(ngram.first, ngram.last) for ngram in ngrams]
    short = set().union(
        *(
            short_forms(text.phrase(first, last), language)
            for first, last in found
            if text.cases[last] != LOWER
        )
    )
    for first in (at for at, written in enumerate(text.cases) if written != LOWER):
        for last in range(first, min(first + SHORT_FORM_WORDS, len(text.spans))):
            is_plain = first == last and first in common and text.cases[first] != CAPITALS
            if (
                text.cases[last] != LOWER
                and not is_plain
                and phrases.key(text.phrase(first, last), language) in short
            ):
                found.append((first, last))
    chosen = longest_matches(
        (first, last + 1) for first, last in sorted(found) if not text.is_opener(first, last)
    )
    taken = {at for first, end in chosen for at in range(first, end)}

    def is_unknown_name(at: int, gap: int) -> bool:
        return (
            text.gap(gap) == " "
            and text.cases[at] == CAPITALISED
            and not (at in taken or at in common or text.is_opener(at, at) or text.opens_sentence(at))
        )

    def is_whole(first: int, end: int) -> bool:
        """Returns False for a word beside an unknown name: "Phil Simmons" does not mention Simmons."""
        alone = end == first + 1 and text.cases[first] == CAPITALISED
        return not (alone and (is_unknown_name(first - 1, first) or is_unknown_name(end, end)))

    return [(text.spans[first][0], text.spans[end - 1][1]) for first, end in chosen if is_whole(first, end)]
