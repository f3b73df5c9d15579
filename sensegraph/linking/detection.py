"""Finds the phrases of a text that are worth linking."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.core.records import Span
from sensegraph.core.vectors import Array
from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking.candidates import PART_WORDS, parts
from sensegraph.linking.tokens import Tokens
from sensegraph.text import tokenizer
from sensegraph.text.casing import CAPITALISED, CAPITALS, CASES, LOWER
from sensegraph.text.phrase_matcher import find_phrases, first_with_prefix, longest_matches

FOR_WORDS, FOR_NAMES, FOR_ACRONYMS = 0.3, 0.06, 0.025
"""The link probability that a phrase needs, by how it is written."""
DOUBT = 2
"""Articles without a link that are added to a plain phrase's counts: one link in one article says little."""
NAME_PIECES, OFTEN = 8, 50
_JOINS = frozenset("of the and for in on a an to de du la le van von der da di al s - ' ’ . & , :".split())
"""What may stand between the capitalised words of a name."""


class Run(NamedTuple):
    """Pieces of one text of a batch."""

    text: int
    first: int
    last: int


class Counts(NamedTuple):
    """The articles that link a mention and those that hold it, by letter case."""

    linked: list[int]
    found: list[int]

    def is_common(self) -> bool:
        return self.found[LOWER] > self.found[CAPITALISED] / 2


def detect(dictionary: AliasTable, texts: Sequence[str], taught: Collection[str]) -> list[list[Span]]:
    """For each text, spans in order and without overlaps. `taught` are the phrases of users' labels."""
    if not texts:
        return []
    pieces = list(map(Tokens, texts))
    mentions, labelled = _mentions(dictionary, pieces, sorted(taught))
    worth: list[set[Run]] = [set() for _ in texts]
    common: list[set[int]] = [set() for _ in texts]
    for run, counts in mentions.items():
        if _is_worth(pieces[run.text], run.first, run.last, counts):
            worth[run.text].add(run)
        if run.first == run.last and counts.is_common():
            common[run.text].add(run.first)
    for run in [*labelled, *_names(dictionary, pieces, mentions)]:
        if run.first < run.last or run.first not in common[run.text]:
            worth[run.text].add(run)
    return [_choose(*each) for each in zip(pieces, worth, common, strict=True)]


def _mentions(
    dictionary: AliasTable, pieces: list[Tokens], taught: list[str]
) -> tuple[dict[Run, Counts], list[Run]]:
    """Returns the n-grams that are mentions with counts, and those that are labelled phrases and look like names.

    The labelled phrases must be sorted. The graph is asked once for each length of n-gram.
    """
    firsts = [(number, at) for number, text in enumerate(pieces) for at in range(len(text.spans))]
    max_lengths = np.array([length for text in pieces for length in text.max_phrase_lengths()], np.int64)

    def look_up(starts: Array, length: int) -> tuple[list[tuple[Run, list[int] | None, bool]], list[bool]]:
        runs = [Run(text, at, at + length - 1) for text, at in map(firsts.__getitem__, starts.tolist())]
        phrases = [tokenizer.mention(pieces[text].phrase(first, last)) for text, first, last in runs]
        known, results, is_prefix = dictionary.phrases(phrases), [], []
        for run, phrase in zip(runs, phrases, strict=True):
            label = first_with_prefix(taught, phrase)
            results.append((run, known.get(phrase), label == phrase))
            is_prefix.append(phrase in known or label is not None)
        return results, is_prefix

    found, labelled = {}, []
    for _, length, results in find_phrases(max_lengths, look_up):
        for run, counts, is_labelled in results:
            if counts:
                found[run] = Counts(counts[: len(CASES)], counts[len(CASES) :])
            if is_labelled and (length > 1 or pieces[run.text].has_capital(run.first, run.last)):
                labelled.append(run)
    return found, labelled


def _is_worth(text: Tokens, first: int, last: int, counts: Counts) -> bool:
    (linked, found), written = counts, text.cases[first]
    overall = sum(linked) / (sum(found) + DOUBT)
    # Any word has capitals at the start of a sentence, or in a headline.
    explained = text.is_shouted(first, last) or (text.opens_sentence(first) and written != CAPITALS)
    if not text.has_capital(first, last) or (explained and counts.is_common()):
        return (linked[LOWER] + overall) / (found[LOWER] + 1 + DOUBT) >= FOR_WORDS or (
            overall >= FOR_WORDS and found[LOWER] <= DOUBT < sum(found)
        )
    # Where few articles write it this way, the other ways count too.
    probability = (linked[written] + overall) / (found[written] + 1)
    if written == CAPITALS and not counts.is_common():
        probability = max(probability, overall)
    is_acronym = text.phrase(first, last).isupper() and len(text.phrase(first, last)) > 1
    return probability >= (FOR_ACRONYMS if is_acronym and not explained else FOR_NAMES)


def _names(dictionary: AliasTable, pieces: list[Tokens], mentions: Mapping[Run, Counts]) -> list[Run]:
    """Capitalised runs that name an entity, and that no counts speak for or against."""
    runs = {}
    for number, text in enumerate(pieces):
        for first in (at for at, written in enumerate(text.cases) if written != LOWER):
            for last in range(first, min(first + NAME_PIECES, len(text.spans))):
                if text.cases[last] != LOWER or text.written[last][0] in "0123456789+#":
                    if (run := Run(number, first, last)) not in mentions:
                        name = " ".join(text.phrase(first, last).split())
                        runs[run] = {name, name.title()} if text.is_shouted(first, last) else {name}
                elif text.written[last] not in _JOINS:
                    break
    asked = set().union(*runs.values())
    named = dictionary.named(asked).keys() | dictionary.qualified(asked).keys()
    found = [run for run, names in runs.items() if not named.isdisjoint(names)]
    single = {run: pieces[run.text].written[run.first].lower() for run in found if run.first == run.last}
    words = dictionary.words(single.values())

    def is_word(run: Run) -> bool:
        """One that the articles use and never link: often, or at all where its capital has another reason."""
        text, word = pieces[run.text], words.get(single.get(run, ""))
        explained = text.opens_sentence(run.first) or text.is_shouted(run.first, run.last)
        return word is not None and (explained or word.occurrences >= OFTEN)

    return [run for run in found if not is_word(run)]


def _choose(text: Tokens, runs: set[Run], common: set[int]) -> list[Span]:
    """A name that is short for one of the runs is a mention too. Of those that overlap, the longest wins."""
    found = [(run.first, run.last) for run in runs]
    short = set().union(
        *(parts(text.phrase(first, last)) for first, last in found if text.cases[last] != LOWER)
    )
    for first in (at for at, written in enumerate(text.cases) if written != LOWER):
        for last in range(first, min(first + PART_WORDS, len(text.spans))):
            is_plain = first == last and first in common and text.cases[first] != CAPITALS
            if (
                text.cases[last] != LOWER
                and not is_plain
                and tokenizer.mention(text.phrase(first, last)) in short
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
        """An unknown name beside a known one makes another name of it: Phil Simmons is not Simmons."""
        alone = end == first + 1 and text.cases[first] == CAPITALISED
        return not (alone and (is_unknown_name(first - 1, first) or is_unknown_name(end, end)))

    return [(text.spans[first][0], text.spans[end - 1][1]) for first, end in chosen if is_whole(first, end)]
