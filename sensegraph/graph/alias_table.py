"""The linker's reads from the graph: mentions, names, entities and words, in cached batches."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.records import Span
from sensegraph.core.vectors import Array
from sensegraph.graph import full_text, lookup
from sensegraph.graph.database import Database
from sensegraph.graph.vector_read import as_array
from sensegraph.results import Entity
from sensegraph.text.casing import letter_forms

T = TypeVar("T")
MOST_SENSES, MOST_NAMESAKES, MOST_LINKS = 30, 10, 300
"""The most senses read for a mention, entities for a name, and links each way for an entity."""
MOST_SORTED = 10_000
"""The most links of an entity from which those `MOST_LINKS` are chosen."""
MOST_CONTAINING, CONTAINING_HITS, SIMILAR_HITS = 5, 100, 20
"""How many entities are read whose name contains a phrase, from how many hits of the full-text index they are
chosen, and how many are read whose name resembles a phrase.
"""
KEYS_IN_A_CALL, PROFILES_IN_A_CALL, ARTICLES_IN_A_CALL = 5000, 1000, 100
CACHE_BYTES, KEY_BYTES = 256 << 20, 2000
"""A lookup's cache is emptied at about this size. A key with its value counts for so much, besides arrays."""
NO_LINKS = np.empty(0, np.int64)


class Profile(NamedTuple):
    """What the linker knows about an entity. The defaults describe a title that the graph lacks."""

    entity: Entity
    node: int = -1
    """Neo4j's number for the entity's node. `linked_from` and `links_to` hold such numbers too."""
    has_article: bool = False
    redirects: int = 0
    facts: int = 0
    inlinks: int = 0
    anchors: int = 0
    """How many anchors lead to the entity, whatever their phrase."""
    linked_from: Array = NO_LINKS
    links_to: Array = NO_LINKS
    """The entities that it links to, and those with which it shares a fact."""
    embedding: Array | None = None
    sense: Array | None = None
    context: Array | None = None
    """The centre of the contexts of the entity's sense. All three vectors have length 1."""


class Uses(NamedTuple):
    """How many anchors have a phrase as their text, in total and for each entity id."""

    total: int
    by_entity: dict[str, int]

    @classmethod
    def summed(cls, parts: Sequence["Uses"]) -> "Uses":
        """Returns the counts of several mentions together."""
        if len(parts) == 1:
            return parts[0]
        by_entity = sum((Counter(each.by_entity) for each in parts), Counter[str]())
        return cls(sum(each.total for each in parts), by_entity)


class Origin(IntEnum):
    """Where an entity comes from: the user's own files, Freebase or, if it has a title, Wikipedia."""

    OWN, FREEBASE, WIKIPEDIA = range(3)


class Spelling(NamedTuple):
    """A name as the graph writes it, and the lowest origin of the entities that have it."""

    text: str
    origin: Origin


class Hit(NamedTuple):
    """An entity that the full-text index has found, with its number of links and facts."""

    id: str
    name: str
    degree: int


class Contents(NamedTuple):
    """Whether the graph has aliases or ids other than mids, and whether it has anchors and aliases."""

    has_own_ids: bool
    has_anchors: bool
    has_aliases: bool


class Word(NamedTuple):
    """A word's count in the corpus, and its vector."""

    occurrences: int
    vector: Array


class LinkedArticle(NamedTuple):
    """An article with its anchors, and the links of the entity that it is about."""

    title: str
    text: str
    spans: list[Span]
    target_titles: list[str]
    """The title that each span links to."""
    node: int
    """Neo4j's number for the node of the article's entity."""
    outlinks: list[str]
    """The ids of all the entities that it links to."""


class CachedLookup(Generic[T]):
    """Looks up many keys at once, with a cache of bounded size. The result leaves out unknown keys."""

    def __init__(
        self, read: Callable[[list[str]], Iterable[tuple[str, T]]], size: int = KEYS_IN_A_CALL
    ) -> None:
        """`read` is given at most `size` keys at a time."""
        self._read, self._size, self._array_bytes = read, size, 0
        self._asked: set[str] = set()
        self._found: dict[str, T] = {}

    def __call__(self, wanted: Iterable[str]) -> Mapping[str, T]:
        if len(self._asked) * KEY_BYTES + self._array_bytes > CACHE_BYTES:
            self._asked, self._found, self._array_bytes = set(), {}, 0
        asked = set(wanted)
        new = sorted(filter(keys.is_storable, asked - self._asked))
        for start in range(0, len(new), self._size):
            for key, value in self._read(new[start : start + self._size]):
                self._found[key] = value
                if isinstance(value, Profile | Word):
                    self._array_bytes += sum(each.nbytes for each in value if isinstance(each, np.ndarray))
        self._asked |= asked
        return {key: self._found[key] for key in asked if key in self._found}


class AliasTable:
    """Looks up the entities that phrases can mean, and what is known about them.

    Make a new one for each job, because its caches do not follow later changes to the graph, and are not
    safe for threads to share.
    """

    def __init__(self, database: Database, language: str | None = None) -> None:
        """`language` is the result of `lookup.language`, if the caller has it already."""
        self._database = database
        self.language = lookup.language(database) if language is None else language
        value = database.value
        self.phrases: CachedLookup[list[int] | None] = CachedLookup(
            lambda batch: value("link/phrases", phrases=batch)
        )
        """For a mention, its `linkedIn` and then its `foundIn` counts, or an empty list if it has none yet.
        For a phrase that is only the beginning of a mention, None.
        """
        self.uses = CachedLookup(
            lambda batch: (
                (phrase, Uses(total, dict(senses)))
                for phrase, total, senses in value("link/senses", phrases=batch, most=MOST_SENSES)
            )
        )
        """The anchor counts of each mention."""
        self.named: CachedLookup[list[str]] = CachedLookup(self._read_named)
        """The ids of the entities that have each spelling as their title, redirect, name or alias."""
        self.qualified: CachedLookup[list[str]] = CachedLookup(
            lambda batch: value("link/qualified", spellings=batch, most=MOST_NAMESAKES)
        )
        """The ids of the entities whose title adds a qualifier to each spelling: "Mercury (planet)"."""
        self.spellings = CachedLookup(self._read_spellings)
        """The names that differ from a phrase's key only in letter case or typography. The list is empty for
        a phrase that is only the beginning of a name.
        """
        self.identified: CachedLookup[list[str]] = CachedLookup(
            lambda batch: value("link/identifiers", rows=_letters(batch))
        )
        """In the same way, the entities that have a phrase's key as an id."""
        self.containing = self._search(full_text.with_phrase, CONTAINING_HITS, MOST_CONTAINING)
        """The best connected entities whose name contains a phrase, whatever its accents."""
        self.similar = self._search(full_text.with_any_stem, SIMILAR_HITS, SIMILAR_HITS)
        """The entities whose name shares most words or stems with a phrase."""
        self.ids = CachedLookup(
            lambda batch: (
                (key, found[0].id)
                for key, found in zip(batch, lookup.candidates(database, batch), strict=True)
                if found
            )
        )
        """The id of the entity that each key identifies."""
        self.profiles = CachedLookup(
            lambda batch: map(
                _profile, value("link/profiles", ids=batch, links=MOST_LINKS, sorted=MOST_SORTED)
            ),
            PROFILES_IN_A_CALL,
        )
        self.word_counts: CachedLookup[int] = CachedLookup(
            lambda batch: value("link/word_counts", words=batch)
        )
        """How often the articles use each word. It is quicker than `words`, which also reads the vectors."""
        self.words = CachedLookup(
            lambda batch: (
                (text, Word(count, as_array(vector)))
                for text, count, vector in value("link/words", words=batch)
                if vector
            )
        )

    @cached_property
    def contents(self) -> Contents:
        return Contents(*self._database.rows("link/contents")[0])

    def _aliases(self, phrases: list[str]) -> dict[str, list[tuple[str, str]]]:
        return lookup.aliases(self._database, phrases, MOST_NAMESAKES) if self.contents.has_aliases else {}

    def _read_named(self, spellings: list[str]) -> Iterable[tuple[str, list[str]]]:
        found = dict(self._database.value("link/named", spellings=spellings, most=MOST_NAMESAKES))
        for spelling, aliases in self._aliases(spellings).items():
            if ids := [id for alias, id in aliases if alias == spelling]:
                found[spelling] = [*found.get(spelling, ()), *ids]
        return found.items()

    def _read_spellings(self, phrases: list[str]) -> Iterable[tuple[str, list[Spelling]]]:
        rows = self._database.value("link/spellings", rows=_letters(phrases), most=MOST_NAMESAKES)
        found = {phrase: [Spelling(text, Origin(origin)) for text, origin in names] for phrase, names in rows}
        for phrase, aliases in self._aliases(phrases).items():
            found.setdefault(phrase, []).extend(Spelling(alias, Origin.OWN) for alias, _ in aliases)
        return found.items()

    def _search(self, search: Callable[[str], str], hits: int, most: int) -> CachedLookup[list[Hit]]:
        def read(batch: list[str]) -> Iterator[tuple[str, list[Hit]]]:
            rows = [[phrase, search(phrase)] for phrase in batch]
            for phrase, found in self._database.value("link/search", rows=rows, hits=hits, most=most):
                yield phrase, list(map(Hit._make, found))

        return CachedLookup(read, PROFILES_IN_A_CALL)

    def articles(self, entities: Iterable[str]) -> Iterator[LinkedArticle]:
        """Yields the articles about the entities with these ids, in order."""
        for batch in batches(entities, ARTICLES_IN_A_CALL):
            for title, text, starts, ends, *rest in self._database.rows("link/articles", ids=batch):
                yield LinkedArticle(title, text, list(zip(starts, ends, strict=True)), *rest)


def _letters(phrases: list[str]) -> list[list[Any]]:
    """Returns the rows of the queries that look phrases up in any letter case."""
    return [[phrase, list(map(letter_forms, phrase))] for phrase in phrases]


def _profile(row: Any) -> tuple[str, Profile]:
    """Returns the entity's id and its profile, from a row of the query `link/profiles`."""
    names, *counts, linked_from, links_to, embedding, sense, context = row
    links = [np.array(sorted(set(nodes)), np.int64) for nodes in (linked_from, links_to)]
    vectors = [values and as_array(values) for values in (embedding, sense, context)]
    units = [None if each is None else each / math.sqrt(each.dot(each)) for each in vectors]
    return names[0], Profile._make([Entity(*names), *counts, *links, *units])
