"""Finds candidates in the full-text index: the entities whose names contain a phrase, or resemble it."""

import math
from collections.abc import Container, Iterable
from functools import lru_cache

from sensegraph.core import keys
from sensegraph.graph.alias_table import AliasTable, CachedLookup, Hit
from sensegraph.linking.string_features import without_accents
from sensegraph.text import tokenizer, typography
from sensegraph.text.casing import LOWER, case_of

MOST_SIMILAR, MIN_LIKENESS = 4, 0.4
"""How many entities with a similar name become candidates, and how alike the name must be."""
DEGREE_WEIGHT = 0.07
"""The weight of the logarithm of an entity's number of links and facts, beside its name's likeness."""


def containing(alias_table: AliasTable, phrases: Iterable[str], rare: Container[str]) -> dict[str, list[Hit]]:
    """Returns the entities whose names contain each phrase, such as "Chicago Bulls" for "Chicago".

    Only capitalised phrases are searched for, and long ones only if they are `rare` as anchors.
    """
    names = (each for each in phrases if case_of(each) != LOWER)
    return _by_phrase(alias_table.containing, (each for each in names if each in rare or each.count(" ") < 2))


def similar(alias_table: AliasTable, phrases: Iterable[str]) -> dict[str, list[Hit]]:
    """Returns the entities whose names resemble each phrase, such as "Nominalism" for "nominalistic"."""
    found = _by_phrase(alias_table.similar, phrases)
    return {phrase: _most_alike(phrase, hits) for phrase, hits in found.items()}


def is_unaccented(phrase: str, name: str) -> bool:
    """Returns whether the phrase is the name without its accents, as "Sao Paulo" is."""
    return not name.isascii() and phrase.isascii() and without_accents(name).lower() == phrase.lower()


def likeness(phrase: str, name: str) -> float:
    """Returns the Dice coefficient of the letter trigrams. Case, accents and a qualifier do not count."""
    ours, theirs = _trigrams(phrase), _trigrams(keys.unqualified(name))
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def _by_phrase(look_up: CachedLookup[list[Hit]], phrases: Iterable[str]) -> dict[str, list[Hit]]:
    plain = {phrase: typography.plain(phrase) for phrase in phrases}
    found = look_up(plain.values())
    return {phrase: found.get(key, []) for phrase, key in plain.items()}


def _most_alike(phrase: str, hits: list[Hit]) -> list[Hit]:
    ranked = sorted(
        (-alike - DEGREE_WEIGHT * math.log1p(hit.degree), hit)
        for hit in hits
        if (alike := likeness(phrase, hit.name)) >= MIN_LIKENESS
    )
    return [hit for _, hit in ranked[:MOST_SIMILAR]]


@lru_cache(1 << 10)
def _trigrams(text: str) -> frozenset[str]:
    padded = f" {' '.join(tokenizer.words(without_accents(text)))} "
    return frozenset([padded[at : at + 3] for at in range(len(padded) - 2)])
