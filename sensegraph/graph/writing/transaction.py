"""A write transaction that knows which entity node each key belongs to."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sensegraph.core import entity_kinds, keys
from sensegraph.graph.database import Database, Statements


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
        self._nodes: dict[str, str] = {}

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


@contextmanager
def write_transaction(database: Database) -> Iterator[WriteTransaction]:
    """Opens a transaction. Before it commits, it updates entities' kinds and deletes orphaned entities."""
    with database.writing() as statements:
        tx = WriteTransaction(statements)
        yield tx
        if tx.unclassified:
            titles = list(entity_kinds.TITLES.items())
            statements.rows("load/classify", nodes=list(tx.unclassified), titles=titles)
        if tx.maybe_orphaned:
            statements.rows("load/prune", nodes=list(tx.maybe_orphaned))
