"""Finds the graph's names in a user's documents, which then train as if editors had linked them.

Unlike the linker, it needs no training, and it leaves a name alone where it is unsure.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from sensegraph.core import keys
from sensegraph.core.records import Anchor, Article
from sensegraph.graph.documents import NamedEntity
from sensegraph.linking import names
from sensegraph.linking.tokens import NGram, Tokens
from sensegraph.linking.word_lists import CALENDAR, FUNCTION_WORDS
from sensegraph.text import phrases, tokenizer, typography
from sensegraph.text.casing import CAPITALS, LOWER, MAX_PHRASE_TOKENS, TOKEN
from sensegraph.text.phrase_matcher import longest_matches

VERSION = 1
"""Raise this whenever other anchors come to be found. All documents are then searched again."""
MOST_BEARERS = 100
"""A name that more entities than this share is never taken for any of them."""
NAMED_IN_FULL = 3
"""A candidate that the document names elsewhere beyond doubt counts as much as so many of its neighbours."""


class Rank(IntEnum):
    """How a phrase belongs to an entity. Without other evidence, the lowest wins."""

    NAME, ALIAS, UNQUALIFIED = range(3)


class Bearer(NamedTuple):
    """An entity that has a name, with the spelling of that name."""

    id: str
    target: str
    spelling: str
    rank: Rank
    is_own: bool
    """Whether the name comes from the user's own data, and not from Wikipedia or Freebase."""


class NameMatcher:
    """Holds all names of a graph in memory.

    Attributes:
        digest: A hash of everything that the anchors depend on, besides a document itself.
        undecided: How many names in the documents so far could have meant several entities, and were left.
    """

    def __init__(
        self, entities: Iterable[NamedEntity], neighbours: Callable[[list[str]], Mapping[str, list[str]]]
    ) -> None:
        """`neighbours` returns, for some entities, those with which each shares a fact."""
        self._bearers: dict[str, tuple[Bearer, ...]] = {}
        """The bearers of each name's key. A key that only begins a name has none."""
        digest, self.undecided = hashlib.sha256(str(VERSION).encode()), 0
        with_facts: set[str] = set()
        for entity in entities:
            digest.update(json.dumps(entity[:-1]).encode())
            with_facts.update([entity.id] if entity.has_facts else ())
            for bearer in _names(entity):
                self._add(bearer)
        shared = {
            each.id
            for bearers in self._bearers.values()
            if len(bearers) > 1 and bearers[0].id != bearers[-1].id
            for each in bearers
        }
        self._neighbours = neighbours(sorted(shared & with_facts))
        digest.update(json.dumps(self._neighbours, sort_keys=True).encode())
        self.digest = digest.hexdigest()[:16]

    def anchored(self, document: Article) -> Article:
        """Returns the document with an anchor on each name, and with outlinks to those and to its title."""
        text = _Text(document.text)
        found = list(self._matches(text))
        titled = list(self._bearers.get(_key(document.name or ""), ()))
        sure = {each[0].id for each in (titled, *(each for _, each in found)) if _is_one(each)}
        anchors = []
        for (first, last), bearers in found:
            if chosen := self._choose(bearers, sure):
                anchors.append(Anchor(text.spans[first][0], text.spans[last][1], chosen.target))
            else:
                self.undecided += 1
        outlinks = {anchor.target for anchor in anchors}
        if titled and (subject := self._choose(titled, sure)):
            outlinks.add(subject.target)
        return document._replace(anchors=tuple(anchors), outlinks=tuple(sorted(outlinks)))

    def _add(self, bearer: Bearer) -> None:
        key = _key(bearer.spelling)
        if key.count(" ") < MAX_PHRASE_TOKENS and any(map(str.isalpha, key)):
            self._bearers[key] = (*self._bearers.get(key, ()), bearer)[: MOST_BEARERS + 1]
            while (key := key.rpartition(" ")[0]) and key not in self._bearers:
                self._bearers[key] = ()

    def _matches(self, text: "_Text") -> Iterator[tuple[NGram, list[Bearer]]]:
        """Yields the n-grams that are names, in order. Where two overlap, the longer wins."""
        found = []
        for first, key in enumerate(text.keys):
            last = first
            while (bearers := self._bearers.get(key)) is not None:
                fitting = [each for each in bearers if text.reads_as(first, last, each)]
                if fitting and len(bearers) <= MOST_BEARERS and text.is_whole(first, last):
                    found.append((first, last + 1, fitting))
                if (last := last + 1) == len(text.keys):
                    break
                key = f"{key} {text.keys[last]}"
        return (((first, end - 1), bearers) for first, end, bearers in longest_matches(found))

    def _choose(self, bearers: list[Bearer], sure: set[str]) -> Bearer | None:
        """Returns the bearer that fits the document's other entities best, or None if two fit as well."""
        if _is_one(bearers):
            return bearers[0]
        scores: dict[str, tuple[int, int]] = {}
        for each in bearers:
            near = NAMED_IN_FULL * (each.id in sure) + len(
                sure.intersection(self._neighbours.get(each.id, ()))
            )
            scores[each.id] = max(scores.get(each.id, (0, -len(Rank))), (near, -each.rank))
        best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
        return next(each for each in bearers if each.id == best) if scores[best] > scores[second] else None


class _Text(Tokens):
    """A document's tokens, with the rules for whether some of them are a name."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.keys = self.lower if text.isascii() else [each.replace("ı", "i") for each in self.lower]

    def reads_as(self, first: int, last: int, bearer: Bearer) -> bool:
        """Returns whether the letter case allows the n-gram to be this name, whose key it has."""
        written, spelt = self.written[first : last + 1], _tokens(bearer.spelling)
        words = [word for word in self.keys[first : last + 1] if tokenizer.is_word(word)]
        if all(word in FUNCTION_WORDS or word in CALENDAR or word.isdigit() for word in words):
            # "The Who" and "IT" are names only as the graph writes them, and "Will" and "May" never are.
            is_marked = len(words) > 1 or self.cases[first] == CAPITALS
            return is_marked and written == spelt and self.has_capital(first, last)
        if self._has_no_capitals or names.is_code(bearer.spelling) or bearer.spelling.islower():
            return True
        if first < last:
            is_shouted = all(word == word.upper() for word in written)
            return bearer.is_own or written[1:] == spelt[1:] or is_shouted
        if self.cases[first] == LOWER or spelt[0].isupper():
            return written == spelt
        # Any word has a capital at the start of a sentence.
        return not (self.opens_sentence(first) and self.keys[first] in self._in_lower_case)

    def is_whole(self, first: int, last: int) -> bool:
        """Returns False for an n-gram that spans two paragraphs, or is a part of a code or an address."""
        if first == last and self.is_in_address(first):
            return False
        is_split = any(self.gap(at).count("\n") > 1 for at in range(first + 1, last + 1))
        return not is_split and not names.is_part_of_code(self, first, last)

    @cached_property
    def _has_no_capitals(self) -> bool:
        return self.text.islower()

    @cached_property
    def _in_lower_case(self) -> set[str]:
        return {key for key, written in zip(self.keys, self.written, strict=True) if written.islower()}


def _names(entity: NamedEntity) -> Iterator[Bearer]:
    """Yields each spelling of an entity's names once, with its lowest rank."""
    is_own = entity.title is None and not keys.is_mid(entity.id)
    titles = [each for each in (entity.title, *entity.redirects) if each]
    codes = [each for each in entity.identifiers if names.is_code(each) and not keys.is_mid(each)]
    ranked = [
        *((keys.unqualified(title), Rank.UNQUALIFIED, False) for title in titles),
        *((each, Rank.ALIAS, True) for each in entity.aliases),
        *((each, Rank.NAME, is_own) for each in (*titles, *entity.names, *codes)),
        *([] if keys.is_mid(entity.name) else [(entity.name, Rank.NAME, is_own)]),
    ]
    target = entity.title or keys.target(entity.id)
    for spelling, (rank, own) in {spelling: (rank, own) for spelling, rank, own in ranked}.items():
        yield Bearer(entity.id, target, spelling, rank, own)


def _is_one(bearers: list[Bearer]) -> bool:
    """Returns whether the bearers are all the same entity. Those of one entity stand together."""
    return bool(bearers) and bearers[0].id == bearers[-1].id


def _tokens(name: str) -> list[str]:
    if name.isascii():
        return TOKEN.findall(name)
    return [
        typography.plain(name[start:end]) or name[start:end] for start, end in tokenizer.spans(name, TOKEN)
    ]


def _key(name: str) -> str:
    """Returns a name's tokens in lower case, with spaces between them."""
    return (
        " ".join(_tokens(name)).lower() if name.isascii() else " ".join(map(phrases.name_key, _tokens(name)))
    )
