"""Copies a stored run's vectors onto the graph, in batches that can be resumed."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from sensegraph.batching import batches, read_ahead
from sensegraph.graph import runs, streaming
from sensegraph.graph.database import Database
from sensegraph.progress import log, progress
from sensegraph.results import Run
from sensegraph.vectors import Array, Vectors

INDEXES = {
    "Entity.embedding": "entity_embedding",
    "Sense.embedding": "sense_embedding",
    "Word.embedding": "word_embedding",
    "Entity.factEmbedding": "entity_fact_embedding",
    "SENTENCE.embedding": "sentence_embedding",
}
FLOATS_IN_A_BATCH = 400_000
ROWS_IN_A_BATCH = 20_000


def publish(database: Database, run: Run, vectors: dict[str, Vectors]) -> None:
    """Replaces every vector of these properties. An index stays in use, unless its dimension is to change."""
    ids, written = streaming.renames(database), runs.written(database, run)
    indexes = {name: (state, dim) for name, state, dim in database.rows("schema/vector_indexes")}
    first = 0
    with progress("write vectors", sum(len(table.keys) for table in vectors.values())) as advance:
        advance(written or 0)
        # The server builds a new index in the background while the next property is written.
        for place, table in sorted(vectors.items(), key=lambda each: each[0] not in INDEXES):
            index, dim = INDEXES.get(place), table.values.shape[1]
            if index in indexes and indexes[index] not in (("ONLINE", dim), ("POPULATING", dim)):
                database.rows("schema/drop_index", name=index)
            _write(database, run, place, table, ids, first, max((written or 0) - first, 0), advance)
            if index:
                database.rows(f"schema/{index}", dim=dim)
            first += len(table.keys)
    if "Relation.embedding" in vectors:
        _copy_to_facts(database, resumed=written == first)
    for place in vectors.keys() & INDEXES.keys():
        if indexes.get(INDEXES[place], [None])[0] != "ONLINE":
            log.info("Building the index %s", INDEXES[place])
        database.rows("schema/await_index", name=INDEXES[place])


def link_probabilities(database: Database, mentions: list[str], stored: Array, counts: Array) -> None:
    """A row of counts has the articles that link a mention, by letter case, and then those that hold it."""
    changed = np.flatnonzero((stored != counts).any(axis=1))
    with progress("write link probabilities", len(changed)) as advance:
        for start in range(0, len(changed), ROWS_IN_A_BATCH):
            part = changed[start : start + ROWS_IN_A_BATCH]
            linked, found = np.split(counts[part], 2, axis=1)
            shares = linked.sum(axis=1) / found.sum(axis=1).clip(1)
            columns = [mentions[row] for row in part], shares.tolist(), linked.tolist(), found.tolist()
            database.write("publish/link_probabilities", rows=list(zip(*columns, strict=True)))
            advance(len(part))


def _write(
    database: Database,
    run: Run,
    place: str,
    table: Vectors,
    ids: Mapping[str, str],
    first: int,
    done: int,
    advance: Callable[[float], None],
) -> None:
    """`first` counts the run's vectors before this table's, and `done` the table's that are written."""
    label, property = place.lower().partition(".")[0], place.partition(".")[2]
    # Entities may have merged since the run was stored.
    rows = Vectors(table.keys, np.arange(len(table.keys))).renamed(
        ids if label in ("entity", "sense") else {}
    )
    holders = database.value(f"publish/{label}_holders", property=property)
    for outdated in batches((holder for key, holder in holders if key not in rows.rows), ROWS_IN_A_BATCH):
        edges, nodes = (outdated, []) if label == "sentence" else ([], outdated)
        database.write("publish/clear", nodes=nodes, edges=edges, property=property)
    for end, batch in read_ahead(_batches(table, rows, done)):
        with database.writing() as transaction:
            transaction.rows(f"publish/{label}_vectors", rows=batch, property=property)
            runs.note_written(transaction, run, first + end)
        advance(len(batch))


def _batches(table: Vectors, rows: Vectors, done: int) -> Iterator[tuple[int, list[Any]]]:
    """Each with the row of the table at which it ends."""
    size = max(FLOATS_IN_A_BATCH // table.values.shape[1], 1)
    for start in range(done, len(table.keys), size):
        end = min(start + size, len(table.keys))
        part = slice(*np.searchsorted(rows.values, [start, end]))
        columns = (
            each[rows.values[part]].tolist() for each in (table.values, table.counts) if each is not None
        )
        yield end, list(zip(rows.keys[part], *columns, strict=True))


def _copy_to_facts(database: Database, resumed: bool) -> None:
    groups = (
        (relation, part)
        for relation, facts in database.stream("publish/stale_facts", resumed=resumed)
        for part in batches(facts, ROWS_IN_A_BATCH // 4)
    )
    with progress("copy relation vectors onto facts", streaming.counts(database)["facts"]) as advance:
        for rows in batches(groups, ROWS_IN_A_BATCH // 2, lambda group: len(group[1])):
            database.write("publish/fact_vectors", rows=rows)
            advance(sum(len(facts) for _, facts in rows))
