"""A write transaction that knows which entity node each key belongs to."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from sensegraph.core import entity_kinds, keys
from sensegraph.core.records import Article, Link, Record, Sentence, Triple
from sensegraph.graph import changes, schema
from sensegraph.graph.database import Database, Statements

T = TypeVar("T")

TRAINED_ON: dict[type[Record], tuple[str, ...]] = {
    Article: ("articles", "links"),
    Link: ("links",),
    Triple: ("facts",),
    Sentence: ("sentences",),
}
"""The kinds of training data that each type of record is. Other types matter only if they merge entities."""


class WriteTransaction:
    """Runs statements, and caches the node of each key.

    Nodes are given by their Neo4j element ids, which are valid only until the transaction ends.
    """

    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.maybe_orphaned: set[str] = set()
        """Entities that lost something. At the end, those that have nothing left are deleted."""
        self.unclassified: set[str] = set()
        """Entities whose `kind` may have changed. It is worked out again at the end."""
        self.merged: set[str] = set()
        """An identifier of each entity that took in other keys, and now has several identifiers."""
        self.changed: set[str] = set()
        """The kinds of training data that have changed. They are noted on the runs at the end."""
        self._nodes: dict[str, str] = {}

    @cached_property
    def is_lean(self) -> bool:
        return schema.is_lean(self.statements)

    def counted(self, type: type[Record], count: int) -> int:
        """Takes note that this many records of a type were added or removed, and returns the count."""
        if count:
            self.changed.update(TRAINED_ON.get(type, ()))
        return count

    def locate(self, wanted: Iterable[str]) -> dict[str, str]:
        """Returns the node of each key that has one."""
        wanted = set(wanted)
        if unknown := sorted(wanted - self._nodes.keys()):
            titles = [title for key in unknown if (title := keys.title_in(key))]
            identifiers = [key for key in unknown if not keys.title_in(key)]
            for key, node in self.statements.rows("load/locate", titles=titles, identifiers=identifiers):
                self._nodes[key] = node
        return {key: self._nodes[key] for key in wanted if key in self._nodes}

    def locate_or_create(self, wanted: Iterable[str]) -> dict[str, str]:
        """Returns the node of each key, and creates an entity for each key that has none."""
        wanted = set(wanted)
        found = self.locate(wanted)
        if new := sorted(wanted - found.keys()):
            rows = [
                [
                    key,
                    title := keys.title_in(key),
                    key if keys.is_mid(key) else None,
                    entity_kinds.of_title(title),
                ]
                for key in new
            ]
            found.update(zip(new, self.statements.value("load/create_entities", entities=rows), strict=True))
            self._nodes.update(found)
        return found

    def reassign(self, nodes: dict[str, str]) -> None:
        """Updates the cache after these keys have moved to other nodes."""
        self._nodes.update(nodes)


def in_transaction(database: Database, work: Callable[[WriteTransaction], T]) -> T:
    """Calls `work` in a transaction, which at its end updates entities' kinds and deletes orphaned ones."""

    def whole(statements: Statements) -> T:
        result = work(tx := WriteTransaction(statements))
        if tx.unclassified:
            titles = list(entity_kinds.TITLES.items())
            statements.rows("load/classify", nodes=list(tx.unclassified), titles=titles)
        if tx.maybe_orphaned and statements.value("load/prune", nodes=list(tx.maybe_orphaned)):
            statements.rows("similar/outdate")
        if tx.changed:
            changes.note(statements, tx.changed)
        return result

    return database.in_transaction(whole)
