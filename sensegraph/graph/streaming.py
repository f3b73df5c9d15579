"""Streams the graph to the trainers. Each call reads it afresh."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from sensegraph.core import keys
from sensegraph.core.batching import batches, read_ahead
from sensegraph.core.packed_keys import KeyMap
from sensegraph.core.progress import progress
from sensegraph.core.records import Anchor, Article, Facts, Known, Outlinks, Sentence, Text
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.core.vectors import Array
from sensegraph.graph.database import Database


class Share(NamedTuple):
    """The part of a stream that one rank of a distributed job reads.

    Queries assign rows to ranks by a hash of Neo4j's internal ids, because the ids themselves come in regular
    patterns.
    """

    rank: int = 0
    ranks: int = 1

    def rows(self, count: int) -> range:
        """Returns this rank's rows of a table with that many."""
        return range(count * self.rank // self.ranks, count * (self.rank + 1) // self.ranks)


WHOLE = Share()
ARTICLES_AT_ONCE = 200
EDGES_AT_ONCE = 30_000
"""How many edges one query reads. It returns one row of lists, since the driver is slow over each row."""


def counts(database: Database) -> dict[str, int]:
    """Returns how many entities, articles, links, facts and so on the graph holds."""
    return dict(database.rows("counts")[0])


def alias_pairs(database: Database) -> Iterator[tuple[str, str]]:
    """Yields each title with its entity's id, except where that id is simply `wiki:` and the title."""
    return ((title, id) for title, id in database.stream("stream/aliases"))


def aliases(database: Database, storage: Storage = IN_MEMORY) -> KeyMap:
    """Returns the `alias_pairs` as a map."""
    return KeyMap(alias_pairs(database), storage)


def renames(database: Database, storage: Storage = IN_MEMORY) -> KeyMap:
    """Maps each key that may have been an entity's id in an earlier run to that entity's new id."""
    titles = ((keys.of_title(title), id) for title, id in alias_pairs(database))
    pairs = chain(titles, database.stream("stream/renames"))
    return KeyMap(((key, id) for key, id in pairs if key != id), storage)


def digests(database: Database) -> list[tuple[str, str, str]]:
    """Returns all the `listed_articles`."""
    return list(listed_articles(database))


def listed_articles(database: Database) -> Iterator[tuple[str, str, str]]:
    """Yields (entity id, title, content hash) for each article, in order of title."""
    return ((id, title, digest) for id, title, digest in database.stream("stream/digests"))


def texts(database: Database) -> Iterator[Text]:
    """Yields the articles in order of title, with their anchors' targets resolved to entity ids."""
    ids = aliases(database)
    for *article, titles, language in _articles(database):
        yield Text._make([*article, ids.replaced(titles, list(map(keys.of_target, titles))), language])


def articles(database: Database) -> Iterator[Article]:
    """Yields the articles with their anchors' targets as written, and without their outlinks.

    An article's language is its `mentionLanguage`.
    """
    for _, title, text, *anchors, language in _articles(database):
        yield Article(title, text, tuple(map(Anchor, *anchors)), (), language=language)


def articles_titled(database: Database, titles: Sequence[str]) -> Iterator[list[tuple[str, Article]]]:
    """Yields batches of (digest, article), for each of these titles that has an article."""

    for batch in batches(titles, ARTICLES_AT_ONCE):
        yield [
            (digest, Article(title, text, tuple(map(Anchor, *anchors)), (), language=language))
            for digest, title, text, *anchors, language in database.rows("stream/titled", titles=batch)
        ]


def mention_counts(database: Database) -> Iterator[tuple[list[str], Array]]:
    """Yields pages of the mentions that have been counted, with each one's `linkedIn` and then `foundIn`."""
    after = ""
    while texts := (page := database.rows("stream/mentions", after=after)[0])["texts"]:
        yield texts, np.array(page["counts"])
        after = texts[-1]


def uncounted_mentions(database: Database) -> Iterator[str]:
    """Yields the mentions that have no link probability yet."""
    return (text for (text,) in database.stream("stream/uncounted_mentions"))


def held_out(database: Database) -> list[str]:
    """Returns the entity ids of the held-out articles that have anchors."""
    return [row["id"] for row in database.stream("stream/held_out")]


def held_out_links(database: Database, most: int) -> Iterator[Outlinks]:
    """Yields the outlinks of at most that many held-out articles."""
    return map(Outlinks._make, database.stream("stream/held_out_links", most=most))


def outlinks(database: Database, share: Share = WHOLE) -> Iterator[Outlinks]:
    return map(Outlinks._make, _edges(database, "outlinks", "links", share))


def facts(database: Database, share: Share = WHOLE) -> Iterator[Facts]:
    return map(Facts._make, _edges(database, "facts", "facts", share))


def sentences(database: Database, share: Share = WHOLE) -> Iterator[Sentence]:
    return (Sentence(*row) for row in database.stream("stream/sentences", **share._asdict()))


def stated(database: Database, most: int) -> Iterator[tuple[str, list[str]]]:
    """Yields the shortest sentences' patterns, each with the relations from its object to its subject."""
    return ((pattern, relations) for pattern, relations in database.stream("stream/stated", most=most))


def relation_labels(database: Database, relations: Sequence[str]) -> dict[str, str]:
    """Returns the names that were loaded for the ids of relations, such as "spouse" for Wikidata's P26."""
    return dict(map(tuple, database.stream("stream/relation_labels", ids=list(relations))))


def known(database: Database) -> Iterator[Known]:
    """Yields the entities that have facts or sentences, in order of id."""
    return map(Known._make, database.stream("stream/known"))


def _articles(database: Database) -> Iterator[tuple[Any, ...]]:
    with progress("read articles", counts(database)["articles"]) as advance:
        for row in database.stream("stream/texts"):
            yield row
            advance(1)


def _edges(database: Database, query: str, counted: str, share: Share) -> Iterator[tuple[Any, ...]]:
    """Yields each entity that has such edges, in order of id, with the lists that describe them."""
    with progress(f"read {counted}", counts(database)[counted] / share.ranks) as advance:
        for columns in read_ahead(_pages(database, query, share)):
            yield from zip(*columns, strict=True)
            advance(sum(map(len, columns[-1])))


def _pages(database: Database, query: str, share: Share) -> Iterator[list[list[Any]]]:
    """Yields the columns of `_edges`, about `EDGES_AT_ONCE` edges at a time."""
    start, size = "", EDGES_AT_ONCE
    while True:
        columns = list(database.rows(f"stream/{query}", start=start, size=size, **share._asdict())[0])
        if sum(map(len, columns[-1])) < size:
            yield columns
            return
        # The last entity may have more edges, so the next page begins with it. A hub needs a larger page.
        start, *_ = [column.pop() for column in columns]
        size = EDGES_AT_ONCE if columns[0] else 4 * size
        yield columns
