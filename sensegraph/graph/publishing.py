"""Write-back: copies a stored run's vectors onto the graph, in batches that can be resumed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from sensegraph import cypher
from sensegraph.core.batching import batches, read_ahead
from sensegraph.core.progress import log, progress
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, EmbeddingTable, renamed_rows
from sensegraph.graph import runs, streaming
from sensegraph.graph.database import Database, Statements
from sensegraph.graph.retries import StreamChangedError
from sensegraph.results import Run

FLOATS_IN_A_BATCH = 400_000
ROWS_IN_A_BATCH = 20_000
FIRST_VALUES = 8
"""How many leading values are compared to see whether a stored vector has changed. That is enough, because
a run either leaves a vector exactly as it is or moves all of its values."""
RESTARTS = 10
"""How often write-back begins again after a lost connection. It skips what it has written."""
COPIED_TO_FACTS = "Relation.embedding"
"""Every `FACT` edge carries a copy of this property of its relation."""


def publish(database: Database, run: Run, tables: Mapping[Space, EmbeddingTable]) -> int:
    """Writes the vectors that differ from the graph's, and returns how many of them it lacked.

    An index stays in use unless its dimension changes.
    """
    for _ in range(RESTARTS):
        # Writing changes the rows of the streams that it reads, so those cannot be resumed.
        with suppress(StreamChangedError):
            return _publish(database, run, tables)
    return _publish(database, run, tables)


def _publish(database: Database, run: Run, tables: Mapping[Space, EmbeddingTable]) -> int:
    ids = streaming.renames(database)
    indexes = {name: (state, dim) for name, state, dim in database.rows("schema/vector_indexes")}
    first = lacked = 0
    with progress("write vectors", sum(len(table.keys) for table in tables.values())) as advance:
        # Indexed spaces go first, so that the server builds their indexes while the others are written.
        for space, table in sorted(tables.items(), key=lambda each: each[0].index is None):
            usable = ("ONLINE", table.dim), ("POPULATING", table.dim)
            if space.index in indexes and indexes[space.index] not in usable:
                database.rows("schema/drop_index", name=space.index)
            lacked += _write(database, run, space, table, ids, first, advance)
            if space.index:
                _create_index(database, space, table.dim)
            first += len(table.keys)
    for space, table in tables.items():
        if str(space) == COPIED_TO_FACTS:
            lacked += _copy_to_facts(database, table)
    for index in filter(None, (space.index for space in tables)):
        if indexes.get(index, [None])[0] != "ONLINE":
            log.info("Building the index %s", index)
        database.rows("schema/await_index", name=index)
    return lacked


def link_probabilities(database: Database, mentions: list[str], stored: Array, counts: Array) -> None:
    """Writes the counts of the mentions whose `stored` counts differ.

    A row of counts has the number of articles that link the mention, for each letter case, and then the
    number that contain it.
    """
    changed = np.flatnonzero((stored != counts).any(axis=1))
    with progress("write link probabilities", len(changed)) as advance:
        for start in range(0, len(changed), ROWS_IN_A_BATCH):
            part = changed[start : start + ROWS_IN_A_BATCH]
            linked, found = np.split(counts[part], 2, axis=1)
            shares = linked.sum(axis=1) / found.sum(axis=1).clip(1)
            columns = [mentions[row] for row in part], shares.tolist(), linked.tolist(), found.tolist()
            database.write("publish/link_probabilities", rows=list(zip(*columns, strict=True)))
            advance(len(part))


def _create_index(database: Database, space: Space, dim: int) -> None:
    pattern = "()-[holder:SENTENCE]-()" if space.label == "SENTENCE" else f"(holder:{space.label})"
    text = cypher.text("schema/vector_index") % {"pattern": pattern, "property": space.property}
    options = {"dim": dim, "metric": space.metric, "ef_construction": space.ef_construction}
    database.in_session(lambda session: session.result(text, {"name": space.index, **options}).consume())


def _write(
    database: Database,
    run: Run,
    space: Space,
    table: EmbeddingTable,
    ids: Mapping[str, str],
    first: int,
    advance: Callable[[float], None],
) -> int:
    """Makes the graph hold exactly this table's vectors in this space, and returns how many it lacked.

    `first` is how many of the run's vectors come before this table's.
    """
    # Entities may have been merged since the run was stored, which changes their ids.
    rows = renamed_rows(table.keys, ids if space.is_of_entities() else {})
    held, up_to_date = _compare_and_clear(database, space, table, rows)
    due = [(key, row) for key, row in rows.items() if not up_to_date[row]]

    def write(batch: list[Any], end: int, transaction: Statements) -> None:
        transaction.rows(f"publish/{space.label.lower()}_vectors", rows=batch, property=space.property)
        runs.note_written(transaction, run, first + end)

    done = 0
    for end, batch in read_ahead(_batches(table, due)):
        database.in_transaction(partial(write, batch, end))
        advance(end - done)
        done = end
    advance(len(table.keys) - done)
    return sum(not held[row] for _, row in due)


def _compare_and_clear(
    database: Database, space: Space, table: EmbeddingTable, rows: Mapping[str, int]
) -> tuple[Array, Array]:
    """Removes the stored vectors that have no row.

    Returns two masks of the rows: those for which the graph has a vector, and those for which it has theirs.
    """
    held, up_to_date = np.zeros((2, len(table.keys)), bool)
    query = f"publish/{space.label.lower()}_holders"
    for batch in batches(
        database.stream(query, property=space.property, first=FIRST_VALUES), ROWS_IN_A_BATCH
    ):
        kept = [(rows[key], values) for key, _, values in batch if key in rows]
        at = [row for row, _ in kept]
        leading = table.take(at)[:, :FIRST_VALUES].tolist()
        counts = [[]] * len(at) if table.counts is None else table.counts[at, None].tolist()
        held[at] = True
        up_to_date[at] = [
            values == own + count for (_, values), own, count in zip(kept, leading, counts, strict=True)
        ]
        if outdated := [holder for key, holder, _ in batch if key not in rows]:
            edges, nodes = (outdated, []) if space.label == "SENTENCE" else ([], outdated)
            database.write("publish/clear", nodes=nodes, edges=edges, property=space.property)
    return held, up_to_date


def _batches(table: EmbeddingTable, due: list[tuple[str, int]]) -> Iterator[tuple[int, list[Any]]]:
    """Yields (end row, batch) for the given keys and rows, which must be sorted by row."""
    for batch in batches(due, max(FLOATS_IN_A_BATCH // table.dim, 1)):
        rows = [row for _, row in batch]
        columns = [[key for key, _ in batch], table.take(rows).tolist()]
        if table.counts is not None:
            columns.append(table.counts[rows].tolist())
        yield rows[-1] + 1, list(zip(*columns, strict=True))


def _copy_to_facts(database: Database, relations: EmbeddingTable) -> int:
    """Copies each relation's vector onto the facts that lack it, and returns how many did."""
    leading = relations.lookup(relations.keys)[:, :FIRST_VALUES].tolist()
    firsts = dict(zip(relations.keys, leading, strict=True))
    heads = database.stream("publish/stale_facts", first=FIRST_VALUES, firsts=firsts)
    stale = (fact for (facts,) in heads for fact in facts)
    copied = 0
    with progress("copy relation vectors onto facts", streaming.counts(database)["facts"]) as advance:
        for batch in batches(stale, ROWS_IN_A_BATCH // 2):
            groups = defaultdict(list)
            for relation, fact in batch:
                groups[relation].append(fact)
            database.write("publish/fact_vectors", rows=list(groups.items()))
            advance(len(batch))
            copied += len(batch)
    return copied
