"""Reads `thesaurus.txt`, which lists the everyday words for common relations and kinds of answer."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import NamedTuple

from sensegraph.text import english

AGENT, PLACE, TIME, AMOUNT, THING = ANSWER_TYPES = range(5)
"""The coarse kinds of answer. An agent is a person or an organisation."""
SYNONYM, HINT, CONVERSE, SAME_ROOT = 0.9, 0.55, 0.8, 0.8
"""How strongly a word matches a related one. It matches itself with a strength of 1."""
PHRASE_REACH = 6
"""The words of a phrase may be this far apart, as in "for which company does she work"."""
_TYPE_NAMES = "@agent", "@place", "@time", "@amount", "@thing"


class Related(NamedTuple):
    """A term that a word matches. A term is a stem, or the stems of a phrase joined by underscores."""

    term: str
    strength: float
    is_converse: bool = False


class _Thesaurus(NamedTuple):
    related: dict[str, list[Related]]
    phrases: dict[str, set[str]]
    """The phrases that begin with each stem."""
    answer_types: dict[str, int]


def terms(words: Sequence[str]) -> list[list[str]]:
    """Returns for each word its stem, followed by the thesaurus's phrases that it is part of in this text."""
    stems, phrases = list(map(english.stem, words)), _read().phrases
    found = [[each] for each in stems]
    for at, first in enumerate(stems):
        reach = range(max(at - PHRASE_REACH, 0), min(at + PHRASE_REACH + 1, len(stems)))
        near = {stems[other]: other for other in reach} | {first: at}
        for phrase in sorted(phrases.get(first, ())):
            if all(part in near for part in phrase.split("_")):
                for part in phrase.split("_"):
                    found[near[part]].append(phrase)
    return found


def related(term: str) -> list[Related]:
    """Returns the term itself, and the terms that it may ask for."""
    return [Related(term, 1), *_read().related.get(term, ())]


def answer_type(word: str) -> int | None:
    """Returns which of `ANSWER_TYPES` a noun names, or None if the thesaurus does not say."""
    return _read().answer_types.get(english.stem(word))


@cache
def _read() -> _Thesaurus:
    related, phrases = defaultdict[str, list[Related]](list), defaultdict[str, set[str]](set)
    answer_types: dict[str, int] = {}

    def listed(text: str) -> list[str]:
        found = ["_".join(map(english.stem, each.split("_"))) for each in text.split()]
        for phrase in (each for each in found if "_" in each):
            phrases[phrase.partition("_")[0]].add(phrase)
        return list(dict.fromkeys(found))

    for line in resources.files("sensegraph.text").joinpath("thesaurus.txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            name, _, words = line.partition(" ")
            answer_types |= dict.fromkeys(listed(words), _TYPE_NAMES.index(name))
        elif not line.startswith("#"):
            line, _, converses = line.partition("~")
            line, _, hints = line.partition(":")
            synonyms = listed(line)
            for words, strength in ((line, SYNONYM), (hints, HINT), (converses, CONVERSE)):
                matched = [Related(each, strength, words is converses) for each in synonyms]
                for term in listed(words):
                    related[term] += matched
    return _Thesaurus(dict(related), dict(phrases), answer_types)
