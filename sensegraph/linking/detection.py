"""Finds the phrases of a text that are worth linking."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sensegraph.core.records import Span
from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking.candidates import PART_WORDS, parts
from sensegraph.linking.tokens import Tokens
from sensegraph.text import tokenizer
from sensegraph.text.casing import CAPITALISED, CAPITALS, CASES, LONGEST, LOWER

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
    """The runs that are counted mentions, and the names among the taught ones.

    A run grows by a piece for as long as some phrase begins with it.
    """
    runs = [
        Run(number, at, at)
        for number, text in enumerate(pieces)
        for at in range(len(text.spans))
        if text.can_start(at)
    ]
    found, labelled = {}, []
    for _ in range(LONGEST):
        phrases = [tokenizer.mention(pieces[text].phrase(first, last)) for text, first, last in runs]
        known, growing = dictionary.phrases(phrases), []
        for run, phrase in zip(runs, phrases, strict=True):
            text, at = pieces[run.text], bisect_left(taught, phrase)
            following = taught[at] if at < len(taught) else ""
            if counts := known.get(phrase):
                found[run] = Counts(counts[: len(CASES)], counts[len(CASES) :])
            if following == phrase and (run.first < run.last or text.has_capital(*run[1:])):
                labelled.append(run)
            if (phrase in known or following.startswith(phrase)) and text.goes_on(run.last):
                growing.append(run._replace(last=run.last + 1))
        runs = growing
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
    taken, chosen = [False] * len(text.spans), []

    def is_stranger(at: int, gap: int) -> bool:
        return (
            text.gap(gap) == " "
            and text.cases[at] == CAPITALISED
            and not (taken[at] or at in common or text.is_opener(at, at) or text.opens_sentence(at))
        )

    def is_whole(first: int, last: int) -> bool:
        """An unknown name beside a known one makes another name of it: Phil Simmons is not Simmons."""
        alone = first == last and text.cases[first] == CAPITALISED
        return not (alone and (is_stranger(first - 1, first) or is_stranger(last + 1, last + 1)))

    found = [run[1:] for run in runs]
    short = set().union(*(parts(text.phrase(*each)) for each in found if text.cases[each[1]] != LOWER))
    for first in (at for at, written in enumerate(text.cases) if written != LOWER):
        for last in range(first, min(first + PART_WORDS, len(taken))):
            is_plain = first == last and first in common and text.cases[first] != CAPITALS
            if (
                text.cases[last] != LOWER
                and not is_plain
                and tokenizer.mention(text.phrase(first, last)) in short
            ):
                found.append((first, last))
    for first, last in sorted(found, key=lambda each: (each[0] - each[1], each[0])):
        if not any(taken[first : last + 1]) and not text.is_opener(first, last):
            taken[first : last + 1] = [True] * (last + 1 - first)
            chosen.append((first, last))
    return [
        (text.spans[first][0], text.spans[last][1]) for first, last in sorted(chosen) if is_whole(first, last)
    ]
