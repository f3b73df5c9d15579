"""Copies a stored run's vectors onto the graph, in batches that can be resumed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import compress
from typing import Any

import numpy as np

from sensegraph.core.batching import batches, read_ahead
from sensegraph.core.progress import log, progress
from sensegraph.core.vectors import Array, Vectors
from sensegraph.graph import runs, streaming
from sensegraph.graph.database import Database
from sensegraph.results import Run

INDEXES = {
    "Entity.embedding": "entity_embedding",
    "Sense.embedding": "sense_embedding",
    "Word.embedding": "word_embedding",
    "Entity.factEmbedding": "entity_fact_embedding",
    "SENTENCE.embedding": "sentence_embedding",
}
FLOATS_IN_A_BATCH = 400_000
ROWS_IN_A_BATCH = 20_000
FIRST_VALUES = 8
"""So many tell a vector from another: a run leaves a vector exactly as it is, or moves all of it."""


def publish(database: Database, run: Run, vectors: dict[str, Vectors]) -> None:
    """Writes the vectors that differ. An index stays in use, unless its dimension is to change."""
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
        _copy_to_facts(database, vectors["Relation.embedding"])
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
    due = np.ones(len(rows.keys), bool)

    def outdated() -> Iterator[str]:
        for key, holder, held in database.stream(
            f"publish/{label}_holders", property=property, first=FIRST_VALUES
        ):
            if (at := rows.rows.get(key)) is None:
                yield holder
            else:
                row = rows.values[at]
                count = [] if table.counts is None else [table.counts[row]]
                due[at] = held != table.values[row, :FIRST_VALUES].tolist() + count

    for holders in batches(outdated(), ROWS_IN_A_BATCH):
        edges, nodes = (holders, []) if label == "sentence" else ([], holders)
        database.write("publish/clear", nodes=nodes, edges=edges, property=property)
    due &= rows.values >= done
    for end, batch in read_ahead(_batches(table, list(compress(rows.keys, due)), rows.values[due])):
        with database.writing() as transaction:
            transaction.rows(f"publish/{label}_vectors", rows=batch, property=property)
            runs.note_written(transaction, run, first + end)
        advance(-done + (done := end))
    advance(max(len(table.keys) - done, 0))


def _batches(table: Vectors, keys: list[str], rows: Array) -> Iterator[tuple[int, list[Any]]]:
    """Of these rows, which rise. Each with the row of the table at which it ends."""
    size = max(FLOATS_IN_A_BATCH // table.values.shape[1], 1)
    for start in range(0, len(keys), size):
        part = rows[start : start + size]
        columns = (each[part].tolist() for each in (table.values, table.counts) if each is not None)
        yield int(part[-1]) + 1, list(zip(keys[start : start + size], *columns, strict=True))


def _copy_to_facts(database: Database, relations: Vectors) -> None:
    firsts = dict(zip(relations.keys, relations.values[:, :FIRST_VALUES].tolist(), strict=True))
    heads = database.stream("publish/stale_facts", first=FIRST_VALUES, firsts=firsts)
    stale = (fact for (facts,) in heads for fact in facts)
    with progress("copy relation vectors onto facts", streaming.counts(database)["facts"]) as advance:
        for batch in batches(stale, ROWS_IN_A_BATCH // 2):
            groups = defaultdict(list)
            for relation, fact in batch:
                groups[relation].append(fact)
            database.write("publish/fact_vectors", rows=list(groups.items()))
            advance(len(batch))
