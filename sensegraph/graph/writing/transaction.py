"""One transaction's view of which node each key stands for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sensegraph.core import entity_kinds, keys
from sensegraph.graph.database import Database, Statements


class Edit:
    """Nodes are named by their element ids, which hold for as long as the transaction."""

    def __init__(self, transaction: Statements) -> None:
        self.transaction = transaction
        self.doubtful: set[str] = set()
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
            for key, node in self.transaction.rows("load/locate", titles=titles, identifiers=identifiers):
                self._nodes[key] = node
        return {key: self._nodes[key] for key in wanted if key in self._nodes}

    def nodes(self, wanted: Iterable[str]) -> dict[str, str]:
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
            found.update(zip(new, self.transaction.value("load/create_entities", entities=rows), strict=True))
            self._nodes.update(found)
        return found

    def reassign(self, nodes: dict[str, str]) -> None:
        self._nodes.update(nodes)


@contextmanager
def editing(database: Database) -> Iterator[Edit]:
    """One transaction. At its end, the entities that have nothing left are deleted."""
    with database.writing() as transaction:
        edit = Edit(transaction)
        yield edit
        if edit.unclassified:
            titles = list(entity_kinds.TITLES.items())
            transaction.rows("load/classify", nodes=list(edit.unclassified), titles=titles)
        if edit.doubtful:
            transaction.rows("load/prune", nodes=list(edit.doubtful))
