"""Finds entities in a text by their names."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sensegraph.core import keys
from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.packed import InvertedIndex, PackedList, Posting, pack_indexes, pack_list
from sensegraph.core.records import Known
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.text import english, patterns, phrases, tokenizer
from sensegraph.text.casing import OPENERS
from sensegraph.text.phrase_matcher import find_phrases, longest_matches

MAX_NAME_WORDS = 16
"""Names of more words than this are not looked for."""
MAX_SURNAME_BEARERS = 3
"""A surname that more entities than this share is not taken to mean any of them."""
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d])[\w.-]+")
"""An id that a person might type in a text, such as SKU-0002 or Q76."""
_FIRST_WORDS = (
    OPENERS | english.FORMS_OF_BE | {"do", "does", "did", "can", "please", "tell", "give", "list", "show"}
)
"""The capital letter of these words is no sign of a name if they open the text."""
_INDEXES = _WHOLE, _FORENAMES, _SURNAMES = "name_keys", "forenames", "surnames"


class Found(NamedTuple):
    """A name in a text, with its character offsets and the index of its entity."""

    start: int
    end: int
    entity: int
    proper: bool
    """Whether it is written as a proper name, with a capital letter."""


class Gazetteer:
    """An index of the entities' names, titles, redirects, ids and surnames, in the arrays of `pack`.

    An entity is identified by its index in the list. A name that several share means the one with most facts.
    """

    def __init__(self, arrays: Mapping[str, AnyArray]) -> None:
        self._names: PackedList[list[str]] = PackedList("names", arrays, list)
        self._entities, self._forenames, self._surnames = (InvertedIndex(name, arrays) for name in _INDEXES)

    @staticmethod
    def pack(entities: Iterable[Known], storage: Storage = IN_MEMORY) -> dict[str, AnyArray]:
        """Returns the arrays of these entities' gazetteer. It goes through them twice."""

        def names(entity: Known) -> list[str]:
            codes = (each for each in entity.identifiers if _CODE.fullmatch(each) and each != entity.name)
            return list(filter(None, (entity.name, entity.title, *entity.redirects, *codes)))

        def postings() -> Iterator[Posting]:
            for number, entity in enumerate(entities):
                for name in dict.fromkeys(names(entity)):
                    for spelling in dict.fromkeys((name, keys.unqualified(name))):
                        yield _WHOLE, (key := _key(spelling)), -entity.facts, number
                    if key.count(" ") in (1, 2) and spelling.istitle():
                        yield _FORENAMES, key.partition(" ")[0], -entity.facts, number
                        yield _SURNAMES, key.rpartition(" ")[2], -entity.facts, number

        return pack_list("names", map(names, entities), storage) | pack_indexes(_INDEXES, postings(), storage)

    def find(self, text: str) -> list[Found]:
        """Returns the names in the text, in order and without overlaps."""
        found, strangers = [], set()
        for start, end, key, proper in _phrases(text, self._entities.has_prefix):
            if proper and key in self._forenames:
                strangers.add(end + 1)  # After another forename, a surname is someone else's.
            bearers = self._entities[key]
            if not len(bearers) and proper and start not in strangers:
                bearers = self._surnames[key]
                if len(bearers) > MAX_SURNAME_BEARERS:
                    continue
            if len(bearers):
                found.append(Found(start, end, int(bearers[0]), proper))
        return longest(found)

    def bearers(self, name: str) -> list[int]:
        """Returns the entities that have this name, those with most facts first."""
        return list(dict.fromkeys(self._entities[_key(name)].tolist()))

    def place(self, entity: int, text: str, also: str = "") -> tuple[int, int] | None:
        """Returns the span of this entity's name in the text, or failing that of a capitalised part of it.

        `also` is one more name to accept. The result is None if the text has none of them.
        """
        whole = {_key(keys.unqualified(name)) for name in (*self._names[entity], also)}
        whole.update(map(_key, self._names[entity]))
        fits = [
            (key in whole, end - start, -start, end)
            for start, end, key, proper in _phrases(text, lambda key: any(key in name for name in whole))
            if key in whole or (proper and any(f" {key} " in f" {name} " for name in whole))
        ]
        return (-max(fits)[2], max(fits)[3]) if fits else None


def longest(found: Iterable[Found]) -> list[Found]:
    """Returns the names in order and without overlaps. A proper name wins, and then the longer one."""
    return longest_matches(found, preferred=lambda each: each.proper)


def has_proper_name(text: str) -> bool:
    """Returns whether any word of the text is written as a proper name, known or unknown."""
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
        each != each.lower()
        and (word not in (OPENERS if at else _FIRST_WORDS) or (len(word) > 1 and each.isupper()))
        for at, (word, each) in enumerate(zip(words, written, strict=True))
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
    """Returns the form in which names are compared: their lower-case words, joined by spaces."""
    return " ".join(tokenizer.words(_spelt(phrases.name_key(name)).replace("_", " ")))


def _spelt(text: str) -> str:
    """Replaces + and # by letters that no name has, so that C, C++ and C# are different words."""
    return text.replace("+", "ᚠ").replace("#", "ᚡ")
