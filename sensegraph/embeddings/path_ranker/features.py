"""Extracts the features of each entity that could fill a blank: the paths to it, and its matches in the text.

The known entity is the one that the sentence names, from which all paths start.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sensegraph.captions import BACKWARD
from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.packed import InvertedIndex, PackedList, pack_indexes, pack_list
from sensegraph.core.packed_keys import batched
from sensegraph.core.records import HUB, Blank, Known
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.embeddings.path_ranker.lexical_features import stem
from sensegraph.text import patterns, tokenizer
from sensegraph.text.gazetteer import Gazetteer

BRANCHES = 200
"""How many of the known entity's facts get a second hop. Those whose relation has the least fan-out do."""
MOST_NAMES, MOST_FACTS, COMMON_WORD = 8, 1000, 200
"""Limits on text matches: how many names in the text have their neighbours matched, how many facts such a
name may have, and how many names must share a word for it to be too common to count.
"""

ONLY_HOP, FIRST_HOP, SECOND_HOP, ABSENT_HOP = range(4)
"""The role of a hop in its path. A path of one hop is padded with an absent second one."""
NAMED, NEIGHBOUR_OF_WORD, NEIGHBOUR_OF_NAME, SHARES_TEXT, SHARES_KNOWN = MATCH_KINDS = range(5)
"""The ways in which a candidate can match the text: the text names it; a fact joins it to an entity that the
text names by a common word, or by a proper name; its name shares a word with the text, or with the known
entity's name.
"""
WEIGHTS = {
    "role": 3,
    "overlap": 3,
    "name": 3,
    "fanout": 3,
    "text_match": len(MATCH_KINDS),
    "paths": 1,
    "entity": 5,
}
"""How many scalar weights each kind of feature has. The network computes their values from the pattern."""

Adjacent = Callable[[Sequence[int]], list[Array]]
"""A function that returns each entity's facts, in both directions, as sorted rows of [relation, neighbour].
"""


class Paths(NamedTuple):
    """The paths of one or two hops from the known entity. Each array is [path, hop]."""

    roles: Array
    relations: Array
    entities: Array
    """The entity at which each hop arrives. A path of one hop repeats its end."""
    log_fanout: Array
    """The log of how many entities the hop's relation leads to, from where the hop starts."""


class BlankFeatures(NamedTuple):
    """Everything that the ranker is told about one blank."""

    blank: Blank
    paths: Paths
    named: list[int]
    """The other entities that the text names."""
    facts_of_named: list[Array]
    """The facts of the first few of those, as `Adjacent` gives them."""
    text_matches: Array
    """The candidates that match the text, as rows of [entity, one of `MATCH_KINDS`]."""
    match_strengths: Array
    """The weight of each text match."""
    relation_overlap: Array
    """For each relation, how much the words of its id overlap with the pattern's. Rare words count more."""


def relation_rows(relations: Sequence[str]) -> dict[str, int]:
    """Returns the row of each relation as a path spells it: all the relations, and then their inverses."""
    return {name: row for row, name in enumerate([*relations, *(BACKWARD + each for each in relations)])}


class KnowledgeGraph:
    """The entities, their names and their facts, indexed to extract the features of blanks.

    An entity is given by its position in `entities`. `facts` has each one's number of facts.
    """

    def __init__(self, arrays: Mapping[str, AnyArray], relations: Sequence[str], adjacent: Adjacent) -> None:
        """`arrays` are those that `pack` made of the entities and of these relations."""
        self.entities = PackedList("known", arrays, Known._make)
        self.relations, self.adjacent = relations, adjacent
        self.facts, self.names = arrays["fact_counts"][:], Gazetteer(arrays)
        self._named_with = InvertedIndex("named_with", arrays)
        self._spelt_with = InvertedIndex("spelt_with", arrays)

    @staticmethod
    def pack(
        entities: Iterable[Known], relations: Sequence[str], storage: Storage = IN_MEMORY
    ) -> dict[str, AnyArray]:
        """Indexes the entities' names and the relations' ids, and returns the result as arrays."""
        arrays = pack_list("known", entities, storage)
        known = PackedList("known", arrays, Known._make)
        facts = (np.array([each.facts for each in batch], np.int32) for batch in batched(known))
        names = (tokenizer.words(f"{each.name} {each.title or ''}") for each in known)
        return {
            **arrays,
            "fact_counts": storage.joined(chain([np.empty(0, np.int32)], facts)),
            **Gazetteer.pack(known, storage),
            **_index("named_with", names, storage),
            **_index("spelt_with", (map(stem, _spelling(relation)) for relation in relations), IN_MEMORY),
        }

    def relation_names(self) -> list[str]:
        """Returns the words of each relation's id, as a text for an encoder."""
        return [" ".join(_spelling(relation)) for relation in self.relations]

    def named_with(self, word: str) -> Array:
        """Returns the entities whose name or title has this word."""
        return self._named_with[word]

    def paths(self, known: int) -> Paths:
        """Returns the entity's paths of one hop, and those of two hops that do not pass through a hub."""
        [first] = self.adjacent([known])
        log_fanout = _log_fanout(first)
        passable = np.flatnonzero(self.facts[first[:, 1]] <= HUB)
        branches = passable[np.argsort(log_fanout[passable], kind="stable")[:BRANCHES]]
        ends = sorted(set(first[branches, 1].tolist()))
        onward = dict(zip(ends, self.adjacent(ends), strict=True))
        seconds = [onward[between] for between in first[branches, 1]]
        # A path of one hop has a second that goes nowhere, so that both kinds fit one array.
        start = np.concatenate([np.arange(len(first)), np.repeat(branches, list(map(len, seconds)))])
        second = np.concatenate([first * [0, 1], *seconds])
        second_log_fanout = np.concatenate([0 * log_fanout, *map(_log_fanout, seconds)])
        is_long = np.arange(len(start)) >= len(first)
        return Paths(
            np.where(is_long[:, None], [FIRST_HOP, SECOND_HOP], [ONLY_HOP, ABSENT_HOP]),
            np.stack([first[start, 0], second[:, 0]], 1),
            np.stack([first[start, 1], second[:, 1]], 1),
            np.stack([log_fanout[start], second_log_fanout], 1),
        )

    def blank_features(self, blank: Blank, paths: Paths) -> BlankFeatures:
        """Returns the features of a blank, given the paths from its known entity."""
        words = set(patterns.words(blank.pattern))
        found = [
            each for each in self.names.find(patterns.masked(blank.pattern)) if each.entity != blank.known
        ]
        named = [each.entity for each in found if each.proper]
        beside = [each for each in found if self.facts[each.entity] <= MOST_FACTS][:MOST_NAMES]
        groups = [(NAMED, np.array([entity])) for entity in named]
        facts = self.adjacent([each.entity for each in beside])
        for each, edges in zip(beside, facts, strict=True):
            groups.append((NEIGHBOUR_OF_NAME if each.proper else NEIGHBOUR_OF_WORD, np.unique(edges[:, 1])))
        own = set(tokenizer.words(self.entities[blank.known].name))
        for kind, shared in ((SHARES_TEXT, words), (SHARES_KNOWN, own)):
            rare = (word for word in sorted(shared) if 0 < self._named_with.count(word) < COMMON_WORD)
            groups += [(kind, self._named_with[word]) for word in rare]
        text_matches = [np.stack([group, np.full(len(group), kind)], 1) for kind, group in groups]
        # A match that fits few entities says more about each.
        match_strengths = [np.full(len(group), 2 / math.log(2 + len(group))) for _, group in groups]

        relation_overlap = np.zeros(len(self.relations), np.float32)
        for word in sorted(set(map(stem, words))):
            if len(spelt := self._spelt_with[word]):
                relation_overlap[spelt] += len(spelt) ** -0.5
        return BlankFeatures(
            blank,
            paths,
            named,
            [edges for each, edges in zip(beside, facts, strict=True) if each.proper],
            np.concatenate([np.empty((0, 2), np.int64), *text_matches]),
            np.concatenate([np.empty(0), *match_strengths], dtype=np.float32),
            relation_overlap,
        )


def _log_fanout(edges: Array) -> Array:
    """Returns for each of an entity's facts the log of how many of its facts have the same relation."""
    _, which, counts = np.unique(edges[:, 0], return_inverse=True, return_counts=True)
    log_fanout: Array = np.log(counts[which], dtype=np.float32)
    return log_fanout


def _spelling(relation: str) -> list[str]:
    """Returns the words of a relation's id, without the very short ones."""
    return [word for word in tokenizer.words(relation.replace("_", " ")) if len(word) > 2]


def _index(name: str, documents: Iterable[Iterable[str]], storage: Storage) -> dict[str, AnyArray]:
    """Packs an inverted index, which maps each word to the numbers of the documents that hold it."""
    postings = ((name, word, 0, number) for number, words in enumerate(documents) for word in set(words))
    return pack_indexes([name], postings, storage)
