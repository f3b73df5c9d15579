"""Reads the nodes and relationships that `load graph` has chosen, and works out each node's id and name."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from neo4j import graph as values

from sensegraph import cypher
from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.errors import QueryError, UnknownNameError, UsageError
from sensegraph.graph.database import Database

KEYS, NAMES = ("id", "uuid", "name", "title"), ("name", "title")
"""The properties that are tried for a node's key, after any that a constraint makes unique, and its name."""
OUR_LABELS = (
    "Entity Identifier Redirect Article Mention Sense Word Relation Run RunState OutrankedPage".split()
)
OUR_FINDINGS = ["Rule", "UnlikelyFact"]
NODES_AT_ONCE, NAMES_SHOWN = 2000, 30
ROW_SHAPES = (
    "Each row of --query must be a head, a relation and a tail, as in `RETURN a, r, b` or "
    "`RETURN a.id, type(r), b.id`, or else one path"
)


@dataclass(frozen=True)
class Selection:
    """What to read of a user's graph. `Graph.load` describes the fields."""

    labels: Sequence[str] = ()
    types: Sequence[str] = ()
    query: str | None = None
    keys: Sequence[str] = ()
    names: Sequence[str] = ()
    prefix: bool = False


class Node(NamedTuple):
    """A node of the user's. It has an `id` unless it has no key, or a `fault`."""

    element: str
    """Neo4j's element id."""
    labels: list[str]
    id: str | None = None
    name: str | None = None
    fault: str | None = None


class Row(NamedTuple):
    """A fact that a query has returned. An end is a node, or a value that is to be taken for a key."""

    head: Node | Any
    relation: Any
    tail: Node | Any


class NativeGraph:
    """The chosen part of a user's graph. Nothing that is done here writes to it."""

    def __init__(self, database: Database, selection: Selection) -> None:
        self._database, self.selection = database, selection
        self._labels, self._types, is_shared = next(self._read("native/contents"))
        self._hidden = {"ours": OUR_LABELS * is_shared, "findings": OUR_FINDINGS * is_shared}
        self._names = _choices(selection.names or NAMES)

    def check(self) -> None:
        """Raises UnknownNameError if the graph lacks one of the chosen labels or types."""
        labels = [each for each in self._labels if not self._is_ours(each)]
        for what, wanted, known in (
            ("label", self.selection.labels, labels),
            ("relationship type", self.selection.types, self._types),
        ):
            for name in (each for each in wanted if each not in known):
                alike = [each for each in known if each.lower() == name.lower()]
                raise UnknownNameError(
                    f'Your graph has no {what} "{name}".', alike or sorted(known)[:NAMES_SHOWN]
                )

    def nodes(self) -> Iterator[Node]:
        """Yields the chosen nodes. Those of a query come as often as it returns them."""
        if self.selection.query is not None:
            yield from (end for row in self.rows() for end in (row.head, row.tail) if isinstance(end, Node))
            return
        properties = list(dict.fromkeys(name for _, name in (*self._keys, *self._names)))
        chosen = {"labels": list(self.selection.labels), "types": list(self.selection.types)}
        for element, labels, found in self._read(
            "native/nodes", properties=properties, **chosen, **self._hidden
        ):
            yield self._node(element, labels, dict(zip(properties, found, strict=True)))

    def relationships(self, starts: Iterator[str]) -> Iterator[tuple[str, str, str]]:
        """Yields (start, type, end) for the chosen relationships from these nodes, whatever their ends."""
        for nodes in batches(starts, NODES_AT_ONCE):
            for start, edges in self._read(
                "native/relationships", nodes=nodes, types=list(self.selection.types)
            ):
                yield from ((start, type, end) for type, end in edges)

    def rows(self) -> Iterator[Row]:
        """Yields the facts of the user's query, which Neo4j refuses if it writes."""
        for record in self._database.stream_text(str(self.selection.query), {}, read_only=True):
            match list(record):
                case [values.Path() as path]:
                    yield from (self._row(each.start_node, each, each.end_node) for each in path)
                case [None]:
                    pass
                case [head, relation, tail]:
                    yield self._row(head, relation, tail)
                case _:
                    raise UsageError(f"{ROW_SHAPES}. This one returns {', '.join(record.keys())}.")

    def _row(self, head: Any, relation: Any, tail: Any) -> Row:
        if isinstance(relation, values.Relationship):
            # A pattern without an arrow finds each relationship from both of its ends.
            if isinstance(head, values.Node) and head != relation.start_node and head == relation.end_node:
                head, tail = tail, head
            relation = relation.type
        elif isinstance(relation, values.Node) or any(
            isinstance(end, values.Relationship | values.Path) for end in (head, tail)
        ):
            raise UsageError(f"{ROW_SHAPES}. This one has them in another order.")
        head, tail = (
            self._node(end.element_id, list(end.labels), end) if isinstance(end, values.Node) else end
            for end in (head, tail)
        )
        return Row(head, relation, tail)

    def _node(self, element: str, labels: list[str], properties: Mapping[str, Any]) -> Node:
        labels = sorted(labels)
        try:
            if (key := _first(self._keys, labels, properties, "key")) is None:
                return Node(element, labels)
            name = _first(self._names, labels, properties, "name")
            if self.selection.prefix and labels:
                # Tools add labels such as __Entity__ to the ones that say what a node is.
                chosen = [each for each in self.selection.labels if each in labels]
                label = (chosen or sorted(labels, key=lambda each: each.startswith("_")))[0]
                key, name = f"{label}:{key}", name or key
            for label in labels:
                keys.checked(label, "label")
            return Node(element, labels, keys.identifier(key), name and keys.name(name))
        except ValueError as error:
            return Node(element, labels, fault=str(error))

    @cached_property
    def _keys(self) -> list[tuple[str | None, str]]:
        if self.selection.keys:
            return _choices(self.selection.keys)
        unique: list[tuple[str | None, str]] = []
        with suppress(QueryError):  # A reader may lack the privilege to list constraints.
            unique += ((label, name) for label, name in self._read("native/unique_keys"))
        return [each for each in unique if not self._is_ours(str(each[0]))] + _choices(KEYS)

    def _is_ours(self, label: str) -> bool:
        return label in self._hidden["ours"] or label.startswith("Sensegraph")

    def _read(self, query: str, **parameters: Any) -> Iterator[Any]:
        return self._database.stream_text(cypher.text(query), parameters, read_only=True)


def as_text(value: Any, what: str) -> str:
    """Returns a property's value as text. `what` names it in the ValueError of one that cannot be."""
    if isinstance(value, list | dict | bytes | bytearray):
        raise ValueError(f"the {what} must be text or a number, and is a {type(value).__name__}")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _choices(written: Sequence[str]) -> list[tuple[str | None, str]]:
    """Returns (label or None, property) for each `PROPERTY` or `LABEL.PROPERTY`. A name may hold a dot."""
    found: list[tuple[str | None, str]] = []
    for each in written:
        label, _, name = each.partition(".")
        found += [(label, name), (None, each)] if name else [(None, each)]
    return found


def _first(
    choices: Sequence[tuple[str | None, str]], labels: list[str], properties: Mapping[str, Any], what: str
) -> str | None:
    found = (properties.get(name) for label, name in choices if label is None or label in labels)
    return next(filter(None, (as_text(value, what) for value in found if value is not None)), None)
