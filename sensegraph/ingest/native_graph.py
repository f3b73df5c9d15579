"""Makes records of the nodes and relationships in a user's own Neo4j graph, for `load graph`.

The graph is first copied into a temporary database. So nothing is loaded unless all of it could be read and
its keys are distinct, and memory does not grow with its size.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.progress import progress
from sensegraph.core.records import Label, Name, Record, Triple
from sensegraph.core.spill import temporary_database
from sensegraph.errors import InputError
from sensegraph.graph.native.reader import KEYS, NativeGraph, Node, as_text
from sensegraph.loaders.outcomes import BadLineError
from sensegraph.loaders.record_input import NamedOrigin, RecordInput

ROWS_AT_ONCE = 10_000
_TABLES = """
CREATE TABLE node (element PRIMARY KEY, id, name, labels) WITHOUT ROWID;
CREATE TABLE edge (start, type, end);
CREATE TABLE fact (head, relation, tail);
"""
_SHARED_KEY = (
    "SELECT id, group_concat(DISTINCT labels) FROM node WHERE id NOT NULL GROUP BY id HAVING count(*) > 1"
)
_EDGES = """SELECT head.id, type, tail.id FROM edge
JOIN node AS head ON head.element = start JOIN node AS tail ON tail.element = end"""


class NativeInput(RecordInput):
    """A node gives a name and labels, and a relationship gives a fact whose relation is its type."""

    types = (Triple, Name, Label)
    measure = " records"

    def __init__(
        self,
        graph: NativeGraph,
        origin: NamedOrigin,
        on_bad_line: Callable[[BadLineError], None] | None,
    ) -> None:
        super().__init__(on_bad_line)
        self._graph, self.path = graph, origin
        self.unit = "node" if graph.selection.query is None else "row"

    def records(self) -> Iterator[Record]:
        with temporary_database() as tables:
            tables.executescript(_TABLES)
            if self._graph.selection.query is None:
                self._copy_graph(tables)
            else:
                self._copy_rows(tables)
            self._check_keys(tables)
            for record in self._of_tables(tables):
                self.position += 1
                yield record

    def _copy_graph(self, tables: sqlite3.Connection) -> None:
        with progress("read nodes", 0, " nodes") as advance:
            for nodes in batches(self._graph.nodes(), ROWS_AT_ONCE):
                self._add_nodes(tables, nodes)
                advance(len(nodes))
        starts = (element for (element,) in tables.execute("SELECT element FROM node"))
        with progress("read relationships", 0, " relationships") as advance:
            for edges in batches(self._graph.relationships(starts), ROWS_AT_ONCE):
                tables.executemany("INSERT INTO edge VALUES (?, ?, ?)", edges)
                advance(len(edges))

    def _copy_rows(self, tables: sqlite3.Connection) -> None:
        with progress("read the query's rows", 0, " rows") as advance:
            for number, row in enumerate(self._graph.rows(), 1):
                self._add_nodes(tables, [end for end in (row.head, row.tail) if isinstance(end, Node)])
                advance(1)
                if any(each is None for each in row):
                    self.left_out["rows with a null"] += 1
                    continue
                try:
                    relation = keys.relation(as_text(row.relation, "relation"))
                    fact = _key(row.head, "head"), relation, _key(row.tail, "tail")
                    tables.execute("INSERT INTO fact VALUES (?, ?, ?)", fact)
                except ValueError as error:
                    self.reject(number, str(error))

    def _add_nodes(self, tables: sqlite3.Connection, nodes: list[Node]) -> None:
        for node in nodes:
            row = node.element, node.id, node.name, json.dumps(node.labels)
            if not tables.execute("INSERT OR IGNORE INTO node VALUES (?, ?, ?, ?)", row).rowcount:
                continue
            if node.fault:
                self.reject_whole(f"{self.path} has a node with the element id {node.element}: {node.fault}.")
            elif node.id is None:
                self.left_out[f"nodes without a key ({':'.join(node.labels) or 'no label'})"] += 1

    def _check_keys(self, tables: sqlite3.Connection) -> None:
        selection = self._graph.selection
        if any(reason.startswith("nodes without a key") for reason in self.left_out):
            tried = ", ".join(selection.keys) or f"a unique property, {', '.join(KEYS)}"
            self.warnings.append(
                f"Some nodes have no key ({tried}), so they were left out with their relationships. "
                "Name more properties with --key."
            )
        for id, groups in tables.execute(f"{_SHARED_KEY} LIMIT 1"):
            labels = [":".join(each) or "no label" for each in json.loads(f"[{groups}]")]
            helps = len(labels) > 1 and not selection.prefix
            raise InputError(
                f'Several nodes of {self.path.name} have the key "{id}" ({", ".join(labels)}). '
                f"Name a property that tells them apart with --key"
                f"{', or put the label before each key with --prefix' if helps else ''}."
            )

    def _of_tables(self, tables: sqlite3.Connection) -> Iterator[Record]:
        for query in (_EDGES, "SELECT * FROM fact"):
            for head, relation, tail in tables.execute(query):
                if head is None or tail is None:
                    self.left_out["relationships of nodes without a key"] += 1
                    continue
                try:
                    yield Triple(head, keys.relation(relation), tail)
                except ValueError as error:
                    self.reject_whole(f"{self.path} has a relationship that cannot be loaded: {error}.")
        for id, name, labels in tables.execute("SELECT id, name, labels FROM node WHERE id NOT NULL"):
            yield from [Name(id, name)] if name else []
            yield from (Label(id, label) for label in json.loads(labels))


def _key(end: Any, what: str) -> str | None:
    return end.id if isinstance(end, Node) else keys.key(as_text(end, what))
