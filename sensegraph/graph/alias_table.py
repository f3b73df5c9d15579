"""What the linker asks of the graph: mentions, names, entities and words, many at a time."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.records import Span
from sensegraph.core.vectors import Array
from sensegraph.graph import lookup
from sensegraph.graph.database import Database
from sensegraph.results import Entity

T = TypeVar("T")
MOST_SENSES, MOST_NAMESAKES, MOST_LINKS = 30, 10, 300
IN_A_CALL, REMEMBERED = 5000, 100_000
NO_LINKS = np.empty(0, np.int64)


class Profile(NamedTuple):
    """An entity, as the linker sees it. The defaults are those of a title that the graph lacks."""

    entity: Entity
    node: int = -1
    has_article: bool = False
    redirects: int = 0
    facts: int = 0
    inlinks: int = 0
    anchors: int = 0
    linked_from: Array = NO_LINKS
    links_to: Array = NO_LINKS
    embedding: Array | None = None
    sense: Array | None = None
    context: Array | None = None
    """The three vectors have length 1."""


class Uses(NamedTuple):
    """A phrase's anchors: in all, and by entity."""

    total: int
    by_entity: dict[str, int]


class Word(NamedTuple):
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


class Table(Generic[T]):
    """Answers for many keys at once, and remembers a bounded number. Unknown keys are left out."""

    def __init__(self, read: Callable[[list[str]], Iterable[tuple[str, T]]]) -> None:
        self._read = read
        self._asked: set[str] = set()
        self._found: dict[str, T] = {}

    def __call__(self, wanted: Iterable[str]) -> Mapping[str, T]:
        if len(self._asked) > REMEMBERED:
            self._asked, self._found = set(), {}
        asked = {key for key in wanted if keys.is_storable(key)}
        for batch in batches(sorted(asked - self._asked), IN_A_CALL):
            self._found.update(self._read(batch))
        self._asked |= asked
        return {key: self._found[key] for key in asked & self._found.keys()}


class AliasTable:
    """Serves one job. What it remembers does not follow later changes to the graph."""

    def __init__(self, database: Database) -> None:
        self._database = database
        value = database.value
        self.phrases: Table[list[int] | None] = Table(lambda batch: value("link/phrases", phrases=batch))
        """For a mention, `linkedIn` and `foundIn` if it has them. None for what only begins one."""
        self.uses = Table(
            lambda batch: (
                (phrase, Uses(total, dict(senses)))
                for phrase, total, senses in value("link/senses", phrases=batch, most=MOST_SENSES)
            )
        )
        self.named: Table[list[str]] = Table(
            lambda batch: value("link/named", spellings=batch, most=MOST_NAMESAKES)
        )
        self.qualified: Table[list[str]] = Table(
            lambda batch: value("link/qualified", spellings=batch, most=MOST_NAMESAKES)
        )
        self.ids = Table(
            lambda batch: (
                (key, found[0].id)
                for key, found in zip(batch, lookup.candidates(database, batch), strict=True)
                if found
            )
        )
        """The entity of each key."""
        self.profiles = Table(
            lambda batch: map(_profile, database.stream("link/profiles", ids=batch, links=MOST_LINKS))
        )
        self.words = Table(
            lambda batch: (
                (text, Word(count, np.array(vector, np.float32)))
                for text, count, vector in value("link/words", words=batch)
                if vector
            )
        )

    def article(self, entity: str) -> LinkedArticle:
        """Returns the article about the entity with this id, which must have one."""
        title, text, starts, ends, targets, node, outlinks = self._database.rows("link/article", id=entity)[0]
        return LinkedArticle(title, text, list(zip(starts, ends, strict=True)), targets, node, outlinks)


def _profile(row: Any) -> tuple[str, Profile]:
    entity, *counts, linked_from, links_to, embedding, sense, context = row
    links = [np.unique(np.array(nodes, np.int64)) for nodes in (linked_from, links_to)]
    vectors = [vector and np.array(vector, np.float32) for vector in (embedding, sense, context)]
    units = [None if each is None else each / np.sqrt(each @ each) for each in vectors]
    return entity["id"], Profile._make([Entity(**entity), *counts, *links, *units])
