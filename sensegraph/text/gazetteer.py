"""Finds entities in a text by their names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.core import keys
from sensegraph.core.records import Known
from sensegraph.core.vectors import Array
from sensegraph.text import patterns, tokenizer
from sensegraph.text.casing import OPENERS
from sensegraph.text.phrase_matcher import find_phrases, first_with_prefix, longest_matches

MAX_NAME_WORDS = 16
"""Words in a name."""
MAX_SURNAME_BEARERS = 3
"""A surname that more entities bear means none of them."""


class Found(NamedTuple):
    start: int
    end: int
    entity: int
    proper: bool
    """Written as a name is, with a capital."""


class Gazetteer:
    """An entity is its place in the list. Of those that share a name, the best connected has it."""

    def __init__(self, entities: Sequence[Known]) -> None:
        self._names = [list(filter(None, (each.name, each.title, *each.redirects))) for each in entities]
        self._entities: dict[str, int] = {}
        self._forenames: set[str] = set()
        bearers: dict[str, list[int]] = defaultdict(list)
        for entity in sorted(range(len(entities)), key=lambda entity: -entities[entity].facts):
            for name in self._names[entity]:
                for spelling in dict.fromkeys((name, keys.unqualified(name))):
                    self._entities.setdefault(key := _key(spelling), entity)
                if key.count(" ") in (1, 2) and spelling.istitle():
                    self._forenames.add(key.partition(" ")[0])
                    bearers[key.rpartition(" ")[2]].append(entity)
        self._surnames = {
            name: found[0] for name, found in bearers.items() if len(set(found)) <= MAX_SURNAME_BEARERS
        }
        self._sorted_keys = sorted(self._entities)

    def find(self, text: str) -> list[Found]:
        found, strangers = [], set()
        for start, end, key, proper in _phrases(text, self._is_prefix):
            if proper and key in self._forenames:
                strangers.add(end + 1)  # After another forename, a surname is someone else's.
            by_surname = self._surnames.get(key) if proper and start not in strangers else None
            if (entity := self._entities.get(key, by_surname)) is not None:
                found.append(Found(start, end, entity, proper))
        return longest(found)

    def place(self, entity: int, text: str, also: str = "") -> tuple[int, int] | None:
        """Where the text gives this entity's name, or failing that a capitalised part of it."""
        whole = {_key(keys.unqualified(name)) for name in (*self._names[entity], also)}
        whole.update(map(_key, self._names[entity]))
        fits = [
            (key in whole, end - start, -start, end)
            for start, end, key, proper in _phrases(text, lambda key: any(key in name for name in whole))
            if key in whole or (proper and any(f" {key} " in f" {name} " for name in whole))
        ]
        return (-max(fits)[2], max(fits)[3]) if fits else None

    def _is_prefix(self, key: str) -> bool:
        return first_with_prefix(self._sorted_keys, key) is not None


def longest(found: Iterable[Found]) -> list[Found]:
    """Returns the names in order and without overlaps. A proper name wins, and then the longer one."""
    return longest_matches(found, preferred=lambda each: each.proper)


def has_proper_name(text: str) -> bool:
    """Returns whether any word of the text is written as a name is, whether or not an entity has that name."""
    return any(proper for *_, proper in _phrases(text, lambda _: False))


def _phrases(text: str, is_prefix: Callable[[str], bool]) -> list[tuple[int, int, str, bool]]:
    """Returns (start, end, key, whether it is a proper name) for each n-gram that could be a name, in order.

    An n-gram grows by a word only while `is_prefix` holds for its key, and never across a mask.
    """
    spans = tokenizer.spans(_spelt(text))
    written = [text[start:end] for start, end in spans]
    words = list(map(_key, written))
    # "US" and "IT" are names, although "us" and "it" are function words.
    capitals = [
        each != each.lower() and (word not in OPENERS or (len(word) > 1 and each.isupper()))
        for word, each in zip(words, written, strict=True)
    ]

    def look_up(firsts: Array, length: int) -> tuple[list[str], list[bool]]:
        joined = [" ".join(words[first : first + length]).lstrip() for first in firsts.tolist()]
        return joined, list(map(is_prefix, joined))

    found = []
    for firsts, length, joined in find_phrases(
        np.arange(len(words), 0, -1).clip(max=MAX_NAME_WORDS), look_up
    ):
        for first, key in zip(firsts.tolist(), joined, strict=True):
            start, end = spans[first][0], spans[first + length - 1][1]
            proper = any(capitals[first : first + length])
            if patterns.MASK not in text[start:end] and (proper or key not in OPENERS):
                closed = end + 1 if "(" in text[start:end] and text[end : end + 1] == ")" else end
                found.append((start, closed, key, proper))
    return sorted(found)


def _key(name: str) -> str:
    return " ".join(tokenizer.words(tokenizer.mention(_spelt(name))))


def _spelt(text: str) -> str:
    """C, C++ and C# differ only outside their letters, so those marks become letters that no name has."""
    return text.replace("+", "ᚠ").replace("#", "ᚡ")
