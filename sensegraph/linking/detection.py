"""Mention detection: finds the phrases of a text that are worth linking."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from sensegraph.core.records import Span
from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking import link_counts, names, proper_names
from sensegraph.linking.candidates import SHORT_FORM_WORDS, short_forms
from sensegraph.linking.letter_case import ORDINARY_WORD
from sensegraph.linking.link_counts import Counts
from sensegraph.linking.ngrams import find_ngrams
from sensegraph.linking.tokens import NGram, Tokens
from sensegraph.linking.truecasing import truecase
from sensegraph.linking.word_lists import SHORTHAND
from sensegraph.text import phrases
from sensegraph.text.casing import CAPITALISED, CAPITALS, LOWER
from sensegraph.text.phrase_matcher import first_with_prefix, longest_matches

MIN_FOR_WORDS, MIN_FOR_CAPITALISED_WORDS, MIN_FOR_NAMES = 0.35, 0.1, 0.02
"""The link probability that a phrase needs if it is in lower case, if it is a common word with a capital, and
if it is a name or an acronym.
"""
SMOOTHING = 2
"""How many articles without a link are added to a phrase's counts. One link in one article says little."""


def detect(
    alias_table: AliasTable, texts: Sequence[str], labelled_phrases: Collection[str]
) -> list[list[Span]]:
    """Returns the spans of each text's mentions, in order and without overlaps.

    `labelled_phrases` are the mentions of users' labelled documents, which need no link probability.
    """
    return find_mentions(alias_table, truecase(alias_table, texts), labelled_phrases)


def find_mentions(
    alias_table: AliasTable, texts: Sequence[Tokens], labelled_phrases: Collection[str]
) -> list[list[Span]]:
    """Does what `detect` does, for texts that `truecase` has returned."""
    if not texts:
        return []
    counted = find_ngrams(texts, partial(link_counts.look_up, alias_table))
    capitalised = (
        word for text in texts for word, case in zip(text.lower, text.cases, strict=True) if case != LOWER
    )
    words = alias_table.word_counts(capitalised)
    return [
        _Detector(text, its_counts, words).spans(named, own, labelled)
        for text, its_counts, named, own, labelled in zip(
            texts,
            counted,
            names.capitalised_names(alias_table, texts, counted),
            names.own_names(alias_table, texts),
            _labelled(texts, sorted(labelled_phrases), alias_table.language),
            strict=True,
        )
    ]


def _labelled(texts: Sequence[Tokens], labelled_phrases: list[str], language: str) -> list[set[NGram]]:
    """Returns the n-grams that are among the sorted phrases, apart from single words in lower case."""

    def look_up(written: set[str]) -> dict[str, bool]:
        keys = {phrase: phrases.key(phrase, language) for phrase in written}
        labels = {phrase: first_with_prefix(labelled_phrases, key) for phrase, key in keys.items() if key}
        return {phrase: label == keys[phrase] for phrase, label in labels.items() if label}

    found = find_ngrams(texts, look_up) if labelled_phrases else [{} for _ in texts]
    return [
        {(first, last) for first, last in ngrams if first < last or text.has_capital(first, last)}
        for text, ngrams in zip(texts, found, strict=True)
    ]


class _Detector:
    """Chooses the mentions of one text."""

    def __init__(self, text: Tokens, counted: Mapping[NGram, Counts], words: Mapping[str, int]) -> None:
        """`counted` holds the n-grams that are anchors, and `words` the capitalised words' counts."""
        self._text, self._counted, self._words = text, counted, words
        self._common = {
            first for (first, last), each in counted.items() if first == last and each.is_common()
        }
        """The positions of the anchors that are common words."""

    def spans(self, named: set[NGram], own: set[NGram], labelled: set[NGram]) -> list[Span]:
        """Takes the n-grams that are titles or names, those of the user's entities, and the labelled ones."""
        text = self._text
        named, labelled = (
            {(first, last) for first, last in each if first < last or first not in self._common}
            for each in (named, labelled)
        )
        found = named | {
            ngram for ngram, counts in self._counted.items() if self._is_worth_linking(*ngram, counts)
        }
        found = {ngram for ngram in found if not self._is_never_a_mention(*ngram)} | labelled
        found -= {(first - 1, last) for first, last in found if text.written[first - 1] == "the"}
        short = self._short_forms(found | own)
        found = {ngram for ngram in found | short if not text.is_function_word(*ngram)} | own
        chosen = {(first, end - 1) for first, end in longest_matches(sorted((a, b + 1) for a, b in found))}
        chosen = self._with_whole_names(chosen, own)
        words = [first for first, last in chosen - short - own if first == last]
        unlinked = SHORTHAND | {text.lower[at] for at in words if proper_names.is_private(text, at)}
        chosen -= {(at, at) for at in words if text.lower[at] in unlinked}
        return [(text.spans[first][0], text.spans[last][1]) for first, last in sorted(chosen)]

    def _is_worth_linking(self, first: int, last: int, counts: Counts) -> bool:
        """Returns whether the phrase's link probability is high enough for the way that it is written."""
        (linked, found), text = counts, self._text
        written, overall = text.cases[first], sum(linked) / (sum(found) + SMOOTHING)
        # Any word has a capital at the start of a sentence.
        explained = text.opens_sentence(first) and written != CAPITALS
        if not text.has_capital(first, last) or (explained and counts.is_common()):
            return (linked[LOWER] + overall) / (found[LOWER] + 1 + SMOOTHING) >= MIN_FOR_WORDS or (
                overall >= MIN_FOR_WORDS and found[LOWER] <= SMOOTHING < sum(found)
            )
        if text.written[first].islower() or text.written[last].islower():
            # "Turing machine" is a term, but the mention in "Israeli army" is "Israeli".
            return sum(linked) / (sum(found) + 2 * SMOOTHING) >= MIN_FOR_WORDS
        # Where few articles write it this way, its other letter cases count too.
        probability = (linked[written] + overall) / (found[written] + 1)
        if written == CAPITALS and not counts.is_common():
            probability = max(probability, overall)
        is_word = written == CAPITALISED and (counts.is_common() or len(text.phrase(first, last)) == 1)
        return probability >= (MIN_FOR_CAPITALISED_WORDS if is_word else MIN_FOR_NAMES)

    def _is_never_a_mention(self, first: int, last: int) -> bool:
        """Returns True for a date, a bare honorific, and a phrase that ends inside "U.N." or the like."""
        text = self._text
        is_cut = proper_names.is_dotted_acronym(text.text[(start := text.spans[last][0]) : start + 4])
        return (
            is_cut or proper_names.is_date(text, first, last) or proper_names.is_honorific(text, first, last)
        )

    def _short_forms(self, found: set[NGram]) -> set[NGram]:
        """Returns the capitalised n-grams that could be short for one of these."""
        text = self._text
        longer = {text.phrase(first, last) for first, last in found if text.cases[last] != LOWER}
        short = set().union(*(short_forms(phrase, text.language) for phrase in longer))
        return {
            (first, last)
            for first, case in enumerate(text.cases)
            if case != LOWER
            for last in range(first, min(first + SHORT_FORM_WORDS, len(text.spans)))
            if text.cases[last] != LOWER
            and not (first == last and first in self._common and case != CAPITALS)
            and phrases.key(text.phrase(first, last), text.language) in short
            and not self._is_never_a_mention(first, last)
        }

    def _with_whole_names(self, chosen: set[NGram], own: set[NGram]) -> set[NGram]:
        """Adds each run of capitalised words that holds no longer mention, in place of its single words.

        "Phil Simmons" does not mention Simmons. A search of the names may still find the whole run.
        """
        text, kept = self._text, set(chosen)
        taken = {at for first, last in chosen for at in range(first, last + 1)}
        single = {first for first, last in chosen if first == last and text.cases[first] == CAPITALISED}
        single -= {first for first, _ in own if not text.written[first].isalpha()}
        for first, last in proper_names.capitalised_runs(text, self._apart(taken, single)):
            inside = taken.intersection(range(first, last + 1))
            if (first < last and inside <= single) or (not inside and self._is_unknown_name(first)):
                kept.difference_update((at, at) for at in inside)
                kept.add((first, last))
        return kept

    def _apart(self, taken: set[int], single: set[int]) -> set[int]:
        """Returns the positions of the capitalised words that are not the start of a longer name.

        Those are the letters that are mentions themselves, as in "written in C. Python is not", and the words
        that may have a capital only because they open a sentence.
        """
        text = self._text
        apart = {at for at in single if len(text.written[at]) == 1}
        for at, case in enumerate(text.cases):
            if case != LOWER and text.opens_sentence(at) and len(text.written[at]) > 1:
                if (at, at) in self._counted:
                    is_apart = at in self._common
                elif occurrences := self._words.get(text.lower[at], 0):
                    is_apart = occurrences >= ORDINARY_WORD
                else:  # An unknown word should not cost the mention that follows it.
                    is_apart = at not in taken and at + 1 in taken
                if is_apart:
                    apart.add(at)
        return apart

    def _is_unknown_name(self, at: int) -> bool:
        """Returns whether a capitalised word was never an anchor, and is too rare to be an ordinary word."""
        word = self._text.lower[at]
        return (
            len(word) > 2 and (at, at) not in self._counted and self._words.get(word, 0) < names.FREQUENT_WORD
        )
