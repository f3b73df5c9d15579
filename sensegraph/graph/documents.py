"""Reads and writes what is particular to a user's documents: the names to find in them, and their links.

Each document notes what its anchors and its `MENTIONS` edges were made with. So whichever command comes next
can tell that they are outdated or were cut off.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sensegraph.core.batching import batches
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.records import Article
from sensegraph.graph.database import Database
from sensegraph.graph.writing import articles, pages
from sensegraph.graph.writing.transaction import WriteTransaction, in_transaction
from sensegraph.results import Link

MOST_NEIGHBOURS = 1000
"""How many of an entity's facts are read to tell it from another of the same name."""


class NamedEntity(NamedTuple):
    """An entity with everything that a text may call it."""

    id: str
    title: str | None
    name: str
    names: list[str]
    """The name of each of its identifiers."""
    redirects: list[str]
    aliases: list[str]
    identifiers: list[str]
    has_facts: bool


class LinkerVersion(NamedTuple):
    """Identifies the runs that link documents."""

    linker: str
    """Changes when the ranker is trained, and when the vectors are trained from scratch."""
    created: str
    """When the live vectors were made."""


def exist(database: Database) -> bool:
    return bool(database.value("documents/any"))


def named_entities(database: Database) -> Iterator[NamedEntity]:
    return map(NamedEntity._make, database.stream("documents/names"))


def neighbours(database: Database, ids: Sequence[str]) -> dict[str, list[str]]:
    """Returns the ids of the entities with which each of these shares a fact."""
    found = (
        database.rows("documents/neighbours", ids=part, most=MOST_NEIGHBOURS) for part in batches(ids, 1000)
    )
    return {id: others for rows in found for id, others in rows}


def unmatched(database: Database, digest: str) -> PackedKeys:
    """Returns the titles of the documents that were not searched for the names with this digest."""
    return PackedKeys.of(title for (title,) in database.stream("documents/unmatched", digest=digest))


def mark_matched(database: Database, titles: list[str], digest: str) -> None:
    database.write("documents/mark_matched", titles=titles, digest=digest)


def match_again(
    database: Database, titles: list[str], digest: str, anchored: Callable[[Article], Article]
) -> None:
    """Replaces the anchors of these documents in one transaction, and marks them with the names' digest."""

    def write(tx: WriteTransaction) -> None:
        sources = {
            row["title"]: row["sources"][-1] for row in tx.statements.rows("load/read_pages", titles=titles)
        }
        changed = defaultdict(list)
        for title, old in articles.read(tx, titles).items():
            if (new := anchored(old)) != old:
                changed[sources[title]].append(new)
        for source, own in changed.items():
            tx.counted(Article, pages.write(tx, own, source))
        tx.statements.rows("documents/mark_matched", titles=titles, digest=digest)

    in_transaction(database, write)


def unlinked(database: Database, version: LinkerVersion, all: bool) -> PackedKeys:
    """Returns the titles of the documents whose links are outdated and, with `all`, of those without any."""
    rows = database.stream("documents/unlinked", all=all, **version._asdict())
    return PackedKeys.of(title for (title,) in rows)


def write_mentions(
    database: Database, linked: Sequence[tuple[str, str, list[Link]]], version: LinkerVersion
) -> None:
    """Replaces the `MENTIONS` edges of each (title, digest, links) in one transaction."""
    rows = [
        [title, digest, [[each.id, each.start, each.end, round(each.score, 5)] for each in links]]
        for title, digest, links in linked
    ]
    database.write("documents/write_mentions", rows=rows, **version._asdict())
