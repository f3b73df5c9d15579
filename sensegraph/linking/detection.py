"""Finds the phrases of a text that are worth linking."""

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sensegraph import tokenizer
from sensegraph.graph.dictionary import Dictionary
from sensegraph.linking.candidates import parts
from sensegraph.linking.phrases import CAPITALISED, CAPITALS, CASES, LONGEST, LOWER, OPENERS, PIECE, case
from sensegraph.records import Span

THRESHOLDS = {LOWER: 0.25, CAPITALISED: 0.06, CAPITALS: 0.06}
"""The link probability that a phrase needs, by how it is written."""
NAME_PIECES = 8
_WORD = re.compile(r"\w")
_JOINS = frozenset("of the and for in on a an to de du la le van von der da di al s - ' ’ . & , :".split())
"""What may stand between the capitalised words of a name."""


class Pieces:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [found.span() for found in PIECE.finditer(text)]
        self.written = [text[start:end] for start, end in self.spans]
        self.cases = list(map(case, self.written))

    def phrase(self, first: int, last: int) -> str:
        return self.text[self.spans[first][0] : self.spans[last][1]]

    def gap(self, before: int) -> str:
        """What stands before this piece. The ends of the text count as ends of a line."""
        return (
            self.text[self.spans[before - 1][1] : self.spans[before][0]]
            if 0 < before < len(self.spans)
            else "\n"
        )

    def can_start(self, at: int) -> bool:
        """A word, or the dot of ".NET"."""
        return bool(
            _WORD.match(self.written[at])
            or (self.written[at] == "." and self.gap(at) and not self.gap(at + 1))
        )

    def goes_on(self, last: int) -> bool:
        return last + 1 < len(self.spans) and self.gap(last + 1).count("\n") < 2

    def opens_sentence(self, at: int) -> bool:
        return "\n" in self.gap(at) or self.written[at - 1] in (".", "!", "?", ":", '"', "“")

    def is_shouted(self, first: int, last: int) -> bool:
        """Among other words in capitals, as in a headline, capitals mean nothing."""
        beside = [
            self.cases[at]
            for at in (first - 1, last + 1)
            if 0 <= at < len(self.cases) and self.written[at].isalpha()
        ]
        return self.cases[first] == CAPITALS and CAPITALS in beside and LOWER not in beside


class Run(NamedTuple):
    """Pieces of one text, from `first` to `last`."""

    text: int
    first: int
    last: int


def detect(dictionary: Dictionary, texts: Sequence[str], taught: Collection[str]) -> list[list[Span]]:
    """For each text, spans in order and without overlaps."""
    if not texts:
        return []
    pieces = list(map(Pieces, texts))
    mentions = _mentions(dictionary, pieces, sorted(taught))
    worth: list[list[Run]] = [[] for _ in texts]
    common: list[set[int]] = [set() for _ in texts]
    for run, counts in mentions.items():
        text = pieces[run.text]
        if (
            tokenizer.mention(text.phrase(*run[1:])) in taught
            and text.cases[run.first] != LOWER
            and not _is_opener(text, run)
        ) or (counts and _is_worth(text, run, counts)):
            worth[run.text].append(run)
        if (
            counts
            and run.first == run.last
            and counts[len(CASES) + LOWER] > counts[len(CASES) + CAPITALISED] / 2
        ):
            common[run.text].add(run.first)
    for run in _names(dictionary, pieces, mentions):
        worth[run.text].append(run)
    return [_choose(*each) for each in zip(pieces, worth, common, strict=True)]


def _mentions(dictionary: Dictionary, pieces: list[Pieces], taught: list[str]) -> dict[Run, list[int]]:
    """Every run that is a mention, with its counts. Runs grow by a piece for as long as one begins so."""
    runs = [
        Run(number, at, at)
        for number, text in enumerate(pieces)
        for at in range(len(text.spans))
        if text.can_start(at)
    ]
    found = {}
    for _ in range(LONGEST):
        phrases = [tokenizer.mention(pieces[text].phrase(first, last)) for text, first, last in runs]
        known = dict(dictionary.phrases(phrases))
        for phrase in set(phrases) if taught else ():
            if (at := bisect_left(taught, phrase)) < len(taught) and taught[at].startswith(phrase):
                known[phrase] = known.get(phrase) or ([] if taught[at] == phrase else known.get(phrase))
        growing = []
        for run, phrase in zip(runs, phrases, strict=True):
            if phrase in known:
                if (counts := known[phrase]) is not None:
                    found[run] = counts
                if pieces[run.text].goes_on(run.last):
                    growing.append(run._replace(last=run.last + 1))
        if not (runs := growing):
            break
    return found


def _is_worth(text: Pieces, run: Run, counts: list[int]) -> bool:
    linked, found = counts[: len(CASES)], counts[len(CASES) :]
    written = text.cases[run.first]
    probability = sum(linked) / (sum(found) + 1)
    if not text.is_shouted(run.first, run.last):
        # Where few articles write it this way, the other ways count too.
        probability = (linked[written] + probability) / (found[written] + 1)
    return probability >= THRESHOLDS[written] and not _is_opener(text, run)


def _is_opener(text: Pieces, run: Run) -> bool:
    """ "US" and "IT" are none."""
    plain = text.cases[run.first] != CAPITALS or text.is_shouted(run.first, run.last)
    return plain and all(piece.lower() in OPENERS for piece in text.written[run.first : run.last + 1])


def _names(dictionary: Dictionary, pieces: list[Pieces], mentions: Mapping[Run, list[int]]) -> list[Run]:
    """Capitalised runs that name an entity, and that no counts speak for or against."""
    runs = {}
    for number, text in enumerate(pieces):
        for first in (at for at, written in enumerate(text.cases) if written != LOWER):
            for last in range(first, min(first + NAME_PIECES, len(text.spans))):
                run = Run(number, first, last)
                if text.cases[last] != LOWER or text.written[last][0] in "0123456789+#":
                    if not mentions.get(run) and not _is_opener(text, run):
                        runs[run] = " ".join(text.phrase(first, last).split())
                elif text.written[last] not in _JOINS:
                    break
    spelt = {run: name.title() if name.isupper() and len(name) > 4 else name for run, name in runs.items()}
    asked = {*runs.values(), *spelt.values()}
    named = dictionary.named(asked).keys() | dictionary.qualified(asked).keys()
    found = [run for run in runs if runs[run] in named or spelt[run] in named]
    # Any word has a capital where it opens a sentence. One that the articles use and never link is no name.
    doubtful = {
        run: runs[run].lower()
        for run in found
        if run.first == run.last and (pieces[run.text].opens_sentence(run.first) or runs[run].isupper())
    }
    words = dictionary.words(doubtful.values())
    return [run for run in found if doubtful.get(run) not in words]


def _choose(text: Pieces, runs: list[Run], common: set[int]) -> list[Span]:
    """The longest win. Then a name that is short for one of them is a mention too."""
    taken, chosen = [False] * len(text.spans), []
    for _, first, last in sorted(runs, key=lambda run: (run.first - run.last, run.first)):
        if not any(taken[first : last + 1]):
            taken[first : last + 1] = [True] * (last + 1 - first)
            chosen.append((first, last))

    def is_stranger(at: int, gap: int) -> bool:
        """An unknown name beside a known one makes another name of it: Phil Simmons is not Simmons."""
        return (
            text.gap(gap) == " "
            and not taken[at]
            and text.cases[at] == CAPITALISED
            and at not in common
            and text.written[at].lower() not in OPENERS
            and not text.opens_sentence(at)
        )

    def is_whole(first: int, last: int) -> bool:
        return (
            text.cases[first] == LOWER
            or first < last
            or not (is_stranger(first - 1, first) or is_stranger(last + 1, last + 1))
        )

    chosen = [each for each in chosen if is_whole(*each)]
    short = set().union(*(parts(text.phrase(*each)) for each in chosen if text.cases[each[1]] != LOWER))
    chosen += [
        (at, at)
        for at, written in enumerate(text.written)
        if text.cases[at] != LOWER
        and not taken[at]
        and written.lower() in short
        and (at not in common or text.cases[at] == CAPITALS)
        and not _is_opener(text, Run(0, at, at))
        and is_whole(at, at)
    ]
    return [(text.spans[first][0], text.spans[last][1]) for first, last in sorted(chosen)]
