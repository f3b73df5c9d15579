"""What the graph says about each entity that could fill a blank: paths to it, and clues in the text."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.core.records import BACKWARD, HUB, Blank, Known
from sensegraph.core.vectors import Array
from sensegraph.embeddings.path_ranker.lexical_features import stem
from sensegraph.text import patterns, tokenizer
from sensegraph.text.gazetteer import Gazetteer

BRANCHES = 200
"""Facts of the known entity that are followed for a second hop: those of its rarest relations."""
MOST_NAMES, MOST_FACTS, COMMON_WORD = 8, 1000, 200
"""Limits on clues: other names in the text, the facts of each, and the names that share a word."""

ONLY_HOP, FIRST_HOP, SECOND_HOP, ABSENT_HOP = range(4)
NAMED, BESIDE_WORD, BESIDE_NAME, SHARES_TEXT, SHARES_KNOWN = CLUES = range(5)

Adjacent = Callable[[Sequence[int]], list[Array]]
"""For each entity, its facts in both directions as sorted rows of [relation, other entity]."""


class Paths(NamedTuple):
    """Of one or two hops from the known entity. Each array is [path, hop]."""

    roles: Array
    relations: Array
    entities: Array
    """Where each hop arrives. A path of one hop stays there."""
    crowding: Array
    """The log of how many entities the hop's relation leads to."""


class Evidence(NamedTuple):
    blank: Blank
    paths: Paths
    named: list[int]
    """The other entities that the text names."""
    clues: Array
    """Rows of [entity, kind of clue]."""
    strengths: Array
    matches: Array
    """For each relation, how far its id is spelt with the pattern's words."""


def relation_rows(relations: Sequence[str]) -> dict[str, int]:
    """Returns the row of each relation as a path spells it: all the relations, and then their inverses."""
    return {name: row for row, name in enumerate([*relations, *(BACKWARD + each for each in relations)])}


class Knowledge:
    def __init__(self, entities: Sequence[Known], relations: Sequence[str], adjacent: Adjacent) -> None:
        self.entities, self.relations, self.adjacent = entities, relations, adjacent
        self.facts = np.array([entity.facts for entity in entities], np.int64)
        self.names = Gazetteer(entities)
        self._named_with = _index(tokenizer.words(f"{each.name} {each.title or ''}") for each in entities)
        self._spelt_with = _index(map(stem, _spelling(relation)) for relation in relations)

    def relation_names(self) -> list[str]:
        return [" ".join(_spelling(relation)) for relation in self.relations]

    def spells_a_relation(self, word: str) -> bool:
        return stem(word) in self._spelt_with

    def paths(self, known: int) -> Paths:
        [first] = self.adjacent([known])
        crowding = _crowding(first)
        passable = np.flatnonzero(self.facts[first[:, 1]] <= HUB)
        branches = passable[np.argsort(crowding[passable], kind="stable")[:BRANCHES]]
        ends = sorted(set(first[branches, 1].tolist()))
        onward = dict(zip(ends, self.adjacent(ends), strict=True))
        seconds = [onward[between] for between in first[branches, 1]]
        # A path of one hop has a second that goes nowhere, so that both kinds fit one array.
        start = np.concatenate([np.arange(len(first)), np.repeat(branches, list(map(len, seconds)))])
        second = np.concatenate([first * [0, 1], *seconds])
        second_crowding = np.concatenate([0 * crowding, *map(_crowding, seconds)])
        is_long = np.arange(len(start)) >= len(first)
        return Paths(
            np.where(is_long[:, None], [FIRST_HOP, SECOND_HOP], [ONLY_HOP, ABSENT_HOP]),
            np.stack([first[start, 0], second[:, 0]], 1),
            np.stack([first[start, 1], second[:, 1]], 1),
            np.stack([crowding[start], second_crowding], 1),
        )

    def evidence(self, blank: Blank, paths: Paths) -> Evidence:
        words = set(patterns.words(blank.pattern))
        found = [
            each for each in self.names.find(patterns.masked(blank.pattern)) if each.entity != blank.known
        ]
        named = [each.entity for each in found if each.proper]
        beside = [each for each in found if self.facts[each.entity] <= MOST_FACTS][:MOST_NAMES]
        groups = [(NAMED, np.array([entity])) for entity in named]
        for each, edges in zip(beside, self.adjacent([each.entity for each in beside]), strict=True):
            groups.append((BESIDE_NAME if each.proper else BESIDE_WORD, np.unique(edges[:, 1])))
        own = set(tokenizer.words(self.entities[blank.known].name))
        for kind, shared in ((SHARES_TEXT, words), (SHARES_KNOWN, own)):
            holders = (self._named_with[word] for word in sorted(shared & self._named_with.keys()))
            groups += [(kind, group) for group in holders if len(group) < COMMON_WORD]
        clues = [np.stack([group, np.full(len(group), kind)], 1) for kind, group in groups]
        # A clue that points at few entities says more about each.
        strengths = [np.full(len(group), 2 / math.log(2 + len(group))) for _, group in groups]

        matches = np.zeros(len(self.relations), np.float32)
        for word in sorted(set(map(stem, words)) & self._spelt_with.keys()):
            matches[self._spelt_with[word]] += len(self._spelt_with[word]) ** -0.5
        return Evidence(
            blank,
            paths,
            named,
            np.concatenate([np.empty((0, 2), np.int64), *clues]),
            np.concatenate([np.empty(0), *strengths], dtype=np.float32),
            matches,
        )


def _crowding(edges: Array) -> Array:
    _, which, counts = np.unique(edges[:, 0], return_inverse=True, return_counts=True)
    crowding: Array = np.log(counts[which], dtype=np.float32)
    return crowding


def _spelling(relation: str) -> list[str]:
    return [word for word in tokenizer.words(relation.replace("_", " ")) if len(word) > 2]


def _index(documents: Iterable[Iterable[str]]) -> dict[str, Array]:
    holders = defaultdict(list)
    for number, words in enumerate(documents):
        for word in set(words):
            holders[word].append(number)
    return {word: np.array(numbers) for word, numbers in holders.items()}
