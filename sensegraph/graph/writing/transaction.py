"""One transaction's view of which node each key stands for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sensegraph.core import entity_kinds, keys
from sensegraph.graph.database import Database, Statements


class WriteTransaction:
    """Nodes are named by their element ids, which hold for as long as the transaction."""

    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.maybe_orphaned: set[str] = set()
        """Entities that lost something, and may have nothing left."""
        self.unclassified: set[str] = set()
        """Entities whose kind may have changed."""
        self._nodes: dict[str, str] = {}

    def locate(self, wanted: Iterable[str]) -> dict[str, str]:
        """The nodes of those keys that have one."""
        wanted = set(wanted)
        if unknown := sorted(wanted - self._nodes.keys()):
            titles = [title for key in unknown if (title := keys.title_in(key))]
            identifiers = [key for key in unknown if not keys.title_in(key)]
            for key, node in self.statements.rows("load/locate", titles=titles, identifiers=identifiers):
                self._nodes[key] = node
        return {key: self._nodes[key] for key in wanted if key in self._nodes}

    def locate_or_create(self, wanted: Iterable[str]) -> dict[str, str]:
        """The nodes of all these keys, created where need be."""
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
        self._nodes.update(nodes)


@contextmanager
def write_transaction(database: Database) -> Iterator[WriteTransaction]:
    """One transaction. At its end, the entities that have nothing left are deleted."""
    with database.writing() as statements:
        tx = WriteTransaction(statements)
        yield tx
        if tx.unclassified:
            titles = list(entity_kinds.TITLES.items())
            statements.rows("load/classify", nodes=list(tx.unclassified), titles=titles)
        if tx.maybe_orphaned:
            statements.rows("load/prune", nodes=list(tx.maybe_orphaned))
