"""Write-back: copies a stored run's vectors onto the graph, in batches that can be resumed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from sensegraph import cypher
from sensegraph.core.batching import batches, read_ahead
from sensegraph.core.progress import log, progress
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, EmbeddingTable, renamed_rows
from sensegraph.graph import runs, streaming
from sensegraph.graph.database import Database
from sensegraph.results import Run

FLOATS_IN_A_BATCH = 400_000
ROWS_IN_A_BATCH = 20_000
FIRST_VALUES = 8
"""How many leading values are compared to see whether a stored vector has changed. That is enough, because
a run either leaves a vector exactly as it is or moves all of its values."""
COPIED_TO_FACTS = "Relation.embedding"
"""Every `FACT` edge carries a copy of this property of its relation."""


def publish(database: Database, run: Run, tables: Mapping[Space, EmbeddingTable]) -> None:
    """Writes the vectors that differ from the graph's. An index stays in use unless its dimension changes."""
    ids, written = streaming.renames(database), runs.written(database, run)
    indexes = {name: (state, dim) for name, state, dim in database.rows("schema/vector_indexes")}
    first = 0
    with progress("write vectors", sum(len(table.keys) for table in tables.values())) as advance:
        advance(written)
        # Indexed spaces go first, so that the server builds their indexes while the others are written.
        for space, table in sorted(tables.items(), key=lambda each: each[0].index is None):
            usable = ("ONLINE", table.dim), ("POPULATING", table.dim)
            if space.index in indexes and indexes[space.index] not in usable:
                database.rows("schema/drop_index", name=space.index)
            _write(database, run, space, table, ids, first, max(written - first, 0), advance)
            if space.index:
                _create_index(database, space, table.dim)
            first += len(table.keys)
    for space, table in tables.items():
        if str(space) == COPIED_TO_FACTS:
            _copy_to_facts(database, table)
    for index in filter(None, (space.index for space in tables)):
        if indexes.get(index, [None])[0] != "ONLINE":
            log.info("Building the index %s", index)
        database.rows("schema/await_index", name=index)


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
    with database.session() as session:
        session.result(text, {"name": space.index, **options}).consume()


def _write(
    database: Database,
    run: Run,
    space: Space,
    table: EmbeddingTable,
    ids: Mapping[str, str],
    first: int,
    done: int,
    advance: Callable[[float], None],
) -> None:
    """Makes the graph hold exactly this table's vectors in this space.

    `first` is how many of the run's vectors come before this table's, and `done` is how many of the table's
    rows an earlier job wrote before it was cut off.
    """
    # Entities may have been merged since the run was stored, which changes their ids.
    rows = renamed_rows(table.keys, ids if space.is_of_entities() else {})
    up_to_date = _compare_and_clear(database, space, table, rows)
    due = [(key, row) for key, row in rows.items() if row >= done and not up_to_date[row]]
    for end, batch in read_ahead(_batches(table, due)):
        with database.writing() as transaction:
            transaction.rows(f"publish/{space.label.lower()}_vectors", rows=batch, property=space.property)
            runs.note_written(transaction, run, first + end)
        advance(end - done)
        done = end
    advance(max(len(table.keys) - done, 0))


def _compare_and_clear(
    database: Database, space: Space, table: EmbeddingTable, rows: Mapping[str, int]
) -> Array:
    """Removes the stored vectors that have no row, and returns which rows the graph already holds."""
    up_to_date = np.zeros(len(table.keys), bool)
    query = f"publish/{space.label.lower()}_holders"
    for batch in batches(
        database.stream(query, property=space.property, first=FIRST_VALUES), ROWS_IN_A_BATCH
    ):
        kept = [(rows[key], values) for key, _, values in batch if key in rows]
        at = [row for row, _ in kept]
        leading = table.take(at)[:, :FIRST_VALUES].tolist()
        counts = [[]] * len(at) if table.counts is None else table.counts[at, None].tolist()
        up_to_date[at] = [
            values == own + count for (_, values), own, count in zip(kept, leading, counts, strict=True)
        ]
        if outdated := [holder for key, holder, _ in batch if key not in rows]:
            edges, nodes = (outdated, []) if space.label == "SENTENCE" else ([], outdated)
            database.write("publish/clear", nodes=nodes, edges=edges, property=space.property)
    return up_to_date


def _batches(table: EmbeddingTable, due: list[tuple[str, int]]) -> Iterator[tuple[int, list[Any]]]:
    """Yields (end row, batch) for the given keys and rows, which must be sorted by row."""
    for batch in batches(due, max(FLOATS_IN_A_BATCH // table.dim, 1)):
        rows = [row for _, row in batch]
        columns = [[key for key, _ in batch], table.take(rows).tolist()]
        if table.counts is not None:
            columns.append(table.counts[rows].tolist())
        yield rows[-1] + 1, list(zip(*columns, strict=True))


def _copy_to_facts(database: Database, relations: EmbeddingTable) -> None:
    leading = relations.lookup(relations.keys)[:, :FIRST_VALUES].tolist()
    firsts = dict(zip(relations.keys, leading, strict=True))
    heads = database.stream("publish/stale_facts", first=FIRST_VALUES, firsts=firsts)
    stale = (fact for (facts,) in heads for fact in facts)
    with progress("copy relation vectors onto facts", streaming.counts(database)["facts"]) as advance:
        for batch in batches(stale, ROWS_IN_A_BATCH // 2):
            groups = defaultdict(list)
            for relation, fact in batch:
                groups[relation].append(fact)
            database.write("publish/fact_vectors", rows=list(groups.items()))
            advance(len(batch))
