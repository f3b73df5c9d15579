"""Finds entities in a text by their names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sensegraph.core import keys
from sensegraph.core.records import Known
from sensegraph.text import patterns, tokenizer
from sensegraph.text.casing import OPENERS

LONGEST = 16
"""Words in a name."""
FEW = 3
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
        self._surnames = {name: found[0] for name, found in bearers.items() if len(set(found)) <= FEW}

    def find(self, text: str) -> list[Found]:
        found, strangers = [], set()
        for start, end, key, proper in phrases(text):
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
            for start, end, key, proper in phrases(text)
            if key in whole or (proper and any(f" {key} " in f" {name} " for name in whole))
        ]
        return (-max(fits)[2], max(fits)[3]) if fits else None


def longest(found: Iterable[Found]) -> list[Found]:
    """In order. Of names that overlap, the longest is kept."""
    kept: list[Found] = []
    for each in sorted(found, key=lambda each: (not each.proper, each.start - each.end)):
        if all(each.end <= other.start or other.end <= each.start for other in kept):
            kept.append(each)
    return sorted(kept)


def phrases(text: str) -> Iterator[tuple[int, int, str, bool]]:
    """Each run of words that could be a name: its span, its key, and whether it is written as one."""
    spans = tokenizer.spans(_spelt(text))
    words = [_key(text[start:end]) for start, end in spans]
    for first, (start, _) in enumerate(spans):
        key, proper = "", False
        for word, (left, end) in zip(words[first : first + LONGEST], spans[first:], strict=False):
            if patterns.MASK in text[start:end]:
                break
            key, written = f"{key} {word}".lstrip(), text[left:end]
            # "US" and "IT" are no openers.
            opens = word in OPENERS and not (len(word) > 1 and written.isupper())
            proper = proper or (written != written.lower() and not opens)
            if proper or key not in OPENERS:
                closed = end + 1 if "(" in text[start:end] and text[end : end + 1] == ")" else end
                yield start, closed, key, proper


def _key(name: str) -> str:
    return " ".join(tokenizer.words(tokenizer.mention(_spelt(name))))


def _spelt(text: str) -> str:
    """C, C++ and C# differ only outside their letters, so those marks become letters that no name has."""
    return text.replace("+", "ᚠ").replace("#", "ᚡ")
