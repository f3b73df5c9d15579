"""Writes entities' vectors onto the user's own nodes, and takes them off again.

Nothing marks those nodes. Instead, the checksum of each vector is stored in sensegraph's graph before the
vector is written, and a value is replaced or removed only if its checksum is among those. So a value of the
user's is never lost, wherever a job is cut off.
"""

import secrets
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from sensegraph import cypher
from sensegraph.core.batching import batches, read_ahead
from sensegraph.core.progress import progress
from sensegraph.core.spaces import Space
from sensegraph.core.spill import temporary_database
from sensegraph.core.vectors import Array
from sensegraph.errors import UsageError
from sensegraph.graph import publishing, schema
from sensegraph.graph.database import Database
from sensegraph.graph.native.reader import NativeGraph
from sensegraph.graph.native.requests import Request

NODES_AT_ONCE = 1000
MOST_INDEXES = 32
"""Neo4j needs an index for each label. Only so many of the commonest labels get one."""
INDEX_PREFIX = "sensegraph_"
DECAY = 0.999
"""A checksum is multiplied by this before each value is added, so that the values' order counts."""
_TABLES = """
CREATE TABLE holder (element PRIMARY KEY, checksum, is_ours) WITHOUT ROWID;
CREATE TABLE node (element PRIMARY KEY, id, labels) WITHOUT ROWID;
"""
_CHOSEN = "SELECT element, id, labels, checksum, is_ours FROM node LEFT JOIN holder USING (element)"
_NOT_CHOSEN = (
    "SELECT element, checksum FROM holder WHERE is_ours AND element NOT IN (SELECT element FROM node)"
)


class Written(NamedTuple):
    """What a user's graph holds after `write`."""

    nodes: int
    """How many of its nodes have a vector."""
    foreign: int
    """How many of the chosen nodes were passed over, because they have a value of the user's."""
    indexes: list[str]
    unindexed: int
    """How many labels have no index, because there are more than `MOST_INDEXES`."""


def check_free(ours: Database, theirs: Database, request: Request) -> None:
    """Raises UsageError unless there are nodes to write to, on which the property is not in use."""
    schema.check_server(theirs, "leave out --write-to")
    name, graph, labels = request.property, NativeGraph(theirs, request.selection), set[str]()
    has_nodes = False
    with _holders(ours, theirs, name) as tables:
        for node in graph.nodes():
            has_nodes = True
            labels.update(node.labels)
            if tables.execute(
                "SELECT 1 FROM holder WHERE element = ? AND NOT is_ours", [node.element]
            ).fetchone():
                raise UsageError(
                    f'Your node {node.id or node.element} already has a property "{name}", which sensegraph '
                    "did not write. Nothing was loaded. Give --write-to another name."
                )
    if not has_nodes and request.selection.query is not None:
        raise UsageError(
            "--write-to needs a query that returns the nodes themselves, as `RETURN a, r, b` does."
        )
    for index in theirs.rows("native/indexes", property=name):
        if not index["name"].startswith(INDEX_PREFIX) and not labels.isdisjoint(index["labels"]):
            raise UsageError(
                f'Your index {index["name"]} is on the property "{name}", so it is meant for other vectors. '
                "Nothing was loaded. Give --write-to another name."
            )


def write(ours: Database, theirs: Database, request: Request, space: Space, dim: int, run: str) -> Written:
    """Gives each chosen node its entity's vector, and takes the vectors off all other nodes."""
    mark = {"property": request.property, "writing": secrets.token_hex(8)}
    ours.write("native/begin", **mark)
    _drop_indexes(
        theirs, request.property, lambda index: (index["dim"], index["metric"]) != (dim, space.metric)
    )
    labels, nodes, foreign = Counter[str](), 0, 0
    with _holders(ours, theirs, request.property) as tables:
        chosen = NativeGraph(theirs, request.selection).nodes()
        rows = ((node.element, node.id, "\t".join(node.labels)) for node in chosen if node.id)
        tables.executemany("INSERT OR IGNORE INTO node VALUES (?, ?, ?)", rows)
        (total,) = tables.execute("SELECT count(*) FROM node").fetchone()
        with progress(f"write {request.property}", total, " nodes") as advance:
            for batch, vectors in read_ahead(_with_vectors(ours, space, tables.execute(_CHOSEN))):
                sums = dict(zip(vectors, _checksums(list(vectors.values())), strict=True))
                ours.write("native/add_checksums", checksums=list(sums.values()), **mark)
                due = []
                for element, id, its_labels, old, is_ours in batch:
                    if is_ours == 0:
                        foreign += 1
                        continue
                    if id in vectors:
                        nodes += 1
                        labels.update(filter(None, its_labels.split("\t")))
                    if old != sums.get(id):
                        due.append([element, old, vectors.get(id)])
                _write(theirs, request.property, due)
                advance(len(batch))
        _clear(theirs, request.property, tables.execute(_NOT_CHOSEN))
    wanted = [label for label in labels if label in (request.selection.labels or labels)]
    wanted.sort(key=lambda label: (-labels[label], label))
    indexes = _index(theirs, request.property, wanted[:MOST_INDEXES], space, dim)
    ours.write("native/prune_checksums", **mark)
    ours.write("native/mark", run=run, **mark)
    return Written(nodes, foreign, indexes, len(wanted[MOST_INDEXES:]))


def remove(ours: Database, theirs: Database, request: Request) -> int:
    """Takes our vectors and their indexes out of the user's graph, and returns the number of vectors."""
    ours.using_reserve().write("native/begin", property=request.property, writing="")
    _drop_indexes(theirs, request.property, lambda _: True)
    with _holders(ours, theirs, request.property) as tables:
        return _clear(theirs, request.property, tables.execute(_NOT_CHOSEN))


@contextmanager
def _holders(ours: Database, theirs: Database, name: str) -> Iterator[sqlite3.Connection]:
    """Yields a temporary database whose table `holder` lists the nodes that have the property."""
    stored = (np.array(sums, float) for (sums,) in ours.stream("native/checksums", property=name))
    known = np.sort(np.concatenate([[np.inf], *stored]))
    with temporary_database() as tables:
        tables.executescript(_TABLES)
        for batch in batches(theirs.stream("native/holders", property=name, decay=DECAY), 10 * NODES_AT_ONCE):
            sums = np.array([checksum for _, checksum in batch], float)
            are_ours = np.isfinite(sums) & (known[known.searchsorted(sums).clip(max=len(known) - 1)] == sums)
            rows = ((*row, is_ours) for row, is_ours in zip(batch, are_ours.tolist(), strict=True))
            tables.executemany("INSERT OR REPLACE INTO holder VALUES (?, ?, ?)", rows)
        yield tables


def _with_vectors(
    ours: Database, space: Space, nodes: Iterable[Any]
) -> Iterator[tuple[list[Any], dict[str, list[float]]]]:
    """Yields batches of the nodes, each with the vectors of those of their ids that have one."""
    where = {"label": space.label, "property": space.property}
    for batch in batches(nodes, NODES_AT_ONCE):
        rows = ours.rows("native/entity_vectors", ids=[node[1] for node in batch], **where)
        yield batch, dict(map(tuple, rows))


def _checksums(vectors: list[list[float]]) -> list[float]:
    """Does the arithmetic of `native/holders.cypher` in the same order, so that the results are equal."""
    sums: Array = np.zeros(len(vectors))
    for column in np.array(vectors, np.float32).T:
        sums = sums * DECAY + column
    return list(sums.tolist())


def _write(theirs: Database, name: str, rows: list[list[Any]]) -> None:
    if rows:
        theirs.write("native/write_vectors", rows=rows, property=name, decay=DECAY)


def _clear(theirs: Database, name: str, holders: Iterable[tuple[str, float]]) -> int:
    cleared = 0
    for batch in batches(holders, 10 * NODES_AT_ONCE):
        _write(theirs, name, [[element, checksum, None] for element, checksum in batch])
        cleared += len(batch)
    return cleared


def _index(theirs: Database, name: str, labels: list[str], space: Space, dim: int) -> list[str]:
    """Makes the graph have our index for each of these labels and for no other, and returns their names."""
    _drop_indexes(theirs, name, lambda index: index["labels"][0] not in labels or index["state"] == "FAILED")
    for label in labels:
        place = f"(holder:{cypher.identifier(label)})", cypher.identifier(name)
        publishing.create_index(theirs, f"{INDEX_PREFIX}{label}_{name}", *place, space, dim)
    indexes = [
        row["name"] for row in theirs.rows("native/indexes", property=name) if row["labels"][0] in labels
    ]
    for index in indexes:
        theirs.rows("schema/await_index", name=index)
    return sorted(indexes)


def _drop_indexes(theirs: Database, name: str, is_outdated: Callable[[Any], bool]) -> None:
    for index in theirs.rows("native/indexes", property=name):
        if index["name"] == f"{INDEX_PREFIX}{index['labels'][0]}_{name}" and is_outdated(index):
            theirs.rows("schema/drop_index", name=index["name"])
