"""Write-back: copies a stored run's vectors onto the graph, in batches that can be resumed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from sensegraph import cypher
from sensegraph.core.batching import batches, read_ahead
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.progress import log, progress
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, EmbeddingTable
from sensegraph.graph import runs, schema, streaming
from sensegraph.graph.database import BATCHES_IN_A_GROUP, Database, Statements, Write, statement
from sensegraph.graph.retries import StreamChangedError
from sensegraph.graph.vector_diff import FIRST_VALUES, Difference, difference
from sensegraph.results import Run

Tables = Mapping[Space, EmbeddingTable]

FLOATS_IN_A_BATCH = 400_000
ROWS_IN_A_BATCH = 5_000
RESTARTS = 10
"""How often write-back begins again after a lost connection. It skips what it has written."""
COPIED_TO_FACTS = "Relation.embedding"
"""Every `FACT` edge carries a copy of this property of its relation, unless the graph or the run is lean."""


def publish(database: Database, run: Run, tables: Tables) -> int:
    """Writes the vectors that differ from the graph's, and returns how many of them it lacked.

    An index stays in use unless its dimension changes. A lean run creates none, and leaves no vector on a
    fact.
    """
    for _ in range(RESTARTS):
        # Writing changes the rows of the streams that it reads, so those cannot be resumed.
        with suppress(StreamChangedError):
            return _publish(database, run, tables)
    return _publish(database, run, tables)


def write_share(database: Database, run: Run, tables: Tables, share: streaming.Share) -> None:
    """Writes one rank's rows of each table of nodes, where they differ from the graph's.

    It reads no other rows of the tables. Once every rank has done so, `publish` does what is left.
    """
    of_nodes = {space: table for space, table in tables.items() if space.label != "SENTENCE"}
    tables = _with_present_ids(database, run, of_nodes)
    own = {space: share.rows(len(table.keys)) for space, table in tables.items()}
    with progress("write vectors", sum(map(len, own.values()))) as advance:
        for space, table in tables.items():
            found = difference(database, space, table, own[space])._replace(outdated=PackedKeys.of(()))
            _drop_unusable_index(database, space, table.dim)
            advance(len(own[space]) - len(found.due) - len(found.recounted))
            database.write_all(_writes(space, table, found, advance))


def _publish(database: Database, run: Run, tables: Tables) -> int:
    ready = {name for name, state, _ in database.rows("schema/vector_indexes") if state == "ONLINE"}
    tables = _with_present_ids(database, run, tables)
    first = lacked = 0
    total = sum(len(table.keys) for table in tables.values())
    with progress("write vectors", total) as advance, ExitStack() as stack:
        stack.callback((threads := ThreadPoolExecutor(2)).shutdown, cancel_futures=True)
        differences = threads.map(partial(difference, database), tables, tables.values())
        for (space, table), found in zip(tables.items(), differences, strict=True):
            if _drop_unusable_index(database, space, table.dim):
                ready.discard(space.index)
            _write(database, run, space, table, found, first, advance)
            if space.index and not runs.is_lean(run):
                _create_index(database, space, table.dim)
            first, lacked = first + len(table.keys), lacked + found.lacked
    for space, table in tables.items():
        if str(space) == COPIED_TO_FACTS:
            lacked += _update_facts(database, run, table)
    for index, _, _ in database.rows("schema/vector_indexes"):
        if index not in ready and any(index == space.index for space in tables):
            log.info("Building the index %s", index)
            database.rows("schema/await_index", name=index)
    return lacked


def _with_present_ids(database: Database, run: Run, tables: Tables) -> Tables:
    """Returns the tables in the order of writing, with the new ids of entities that were merged since."""
    ids = {} if runs.is_fresh(database, run) else streaming.renames(database)
    # Indexed spaces go first, by size, so that the server builds their indexes while the rest is written.
    spaces = sorted(tables, key=lambda space: (space.index is None, -len(tables[space].keys)))
    return {
        space: tables[space].renamed(ids) if ids and space.is_of_entities() else tables[space]
        for space in spaces
    }


def link_probabilities(database: Database, mentions: PackedKeys, counts: Array, changed: Array) -> None:
    """Writes the counts of the mentions in the `changed` rows.

    A row of counts has the number of articles that link the mention, for each letter case, and then the
    number that contain it.
    """

    def write(part: Array, transaction: Statements) -> None:
        # Most mentions are rare, and share their counts with many others.
        groups = defaultdict(list)
        for text, own in zip(mentions.take(part), counts[part].tolist(), strict=True):
            groups[tuple(own)].append(text)
        linked, found = np.split(np.array(list(groups)), 2, axis=1)
        shares = linked.sum(axis=1) / found.sum(axis=1).clip(1)
        columns = shares.tolist(), linked.tolist(), found.tolist(), groups.values()
        transaction.rows("publish/link_probabilities", rows=list(zip(*columns, strict=True)))

    with progress("write link probabilities", len(changed)) as advance:
        database.write_all(partial(write, part) for part in _batches(changed, ROWS_IN_A_BATCH, advance))


def _drop_unusable_index(database: Database, space: Space, dim: int) -> bool:
    """Drops the space's index if it has failed or has another dimension, and says whether it did."""
    for name, state, own_dim in database.rows("schema/vector_indexes") if space.index else ():
        if name == space.index and (own_dim != dim or state not in ("ONLINE", "POPULATING")):
            database.rows("schema/drop_index", name=name)
            return True
    return False


def _create_index(database: Database, space: Space, dim: int) -> None:
    pattern = "()-[holder:SENTENCE]-()" if space.label == "SENTENCE" else f"(holder:{space.label})"
    create_index(database, str(space.index), pattern, space.property, space, dim)


def create_index(database: Database, name: str, pattern: str, property: str, space: Space, dim: int) -> None:
    """Begins to build an index of a space's vectors. The pattern and the property are given as Cypher."""
    text = cypher.text("schema/vector_index") % {"pattern": pattern, "property": property}
    options = {"dim": dim, "metric": space.metric, "ef_construction": space.ef_construction}
    database.in_session(lambda session: session.result(text, {"name": name, **options}).consume())


def _write(
    database: Database,
    run: Run,
    space: Space,
    table: EmbeddingTable,
    found: Difference,
    first: int,
    advance: Callable[[float], None],
) -> None:
    """Makes the graph hold exactly this table's vectors in this space.

    `first` is how many of the run's vectors come before this table's.
    """
    done = 0

    def count(rows: float) -> None:
        nonlocal done
        done += int(rows)
        advance(rows)

    count(len(table.keys) - len(found.due) - len(found.recounted))
    database.write_all(
        _writes(space, table, found, count),
        lambda transaction: runs.note_written(transaction, run, first + done),
        to_edges=space.label == "SENTENCE",
    )


def _writes(
    space: Space, table: EmbeddingTable, found: Difference, advance: Callable[[float], None]
) -> Iterator[Write]:
    """Yields a write for each batch of the difference. It reads its vectors only when it is run."""
    queries = f"publish/{space.label.lower()}"
    size = min(max(FLOATS_IN_A_BATCH // table.dim, 1), ROWS_IN_A_BATCH)

    def write(rows: Array, transaction: Statements, with_vectors: bool = True) -> None:
        columns: list[Any] = [table.packed_keys.take(rows)]
        columns += [table.take(rows).tolist()] if with_vectors else []
        columns += [] if table.counts is None else [table.counts[rows].tolist()]
        query = f"{queries}_vectors" if with_vectors else f"{queries}_counts"
        transaction.rows(query, rows=list(zip(*columns, strict=True)), property=space.property)

    for keys in batches(found.outdated, size):
        yield statement(f"{queries}_clear", keys=keys, property=space.property)
    yield from (partial(write, rows) for rows in _batches(found.due, size, advance))
    for rows in _batches(found.recounted, ROWS_IN_A_BATCH, advance):
        yield partial(write, rows, with_vectors=False)


def _batches(rows: Array, size: int, advance: Callable[[float], None]) -> Iterator[Array]:
    """Yields the rows `size` at a time, and reports how many each batch has."""
    for start in range(0, len(rows), size):
        advance(len(batch := rows[start : start + size]))
        yield batch


def _update_facts(database: Database, run: Run, relations: EmbeddingTable) -> int:
    """Gives the facts the vectors that this run asks for, if any. Returns onto how many it copied one."""
    if schema.is_lean(database):
        return 0
    # From here on, loads give new facts what the run asks for.
    schema.mark_lean_run(database, runs.is_lean(run))
    if not runs.is_lean(run):
        leading = [row for chunk in relations.chunks() for row in chunk[:, :FIRST_VALUES].tolist()]
        return _write_facts(database, dict(zip(relations.keys, leading, strict=True)), relations.dim)
    if (live := runs.live(database, run.model)) and not runs.is_lean(live):
        _write_facts(database, {}, live.settings["dim"])
    return 0


def _write_facts(database: Database, firsts: dict[str, list[float]], dim: int) -> int:
    """Copies each relation's vector onto the facts that lack it, and returns how many did.

    `firsts` has the leading values of each relation's vector. If it is empty, the copies are removed.
    """
    heads = database.stream("publish/stale_facts", first=FIRST_VALUES, firsts=firsts)
    size = min(max(2 * FLOATS_IN_A_BATCH // dim, 1), 2 * ROWS_IN_A_BATCH)
    # The facts of the next group of batches are found while one group is written.
    found = read_ahead(batches((fact for (facts,) in heads for fact in facts), size * BATCHES_IN_A_GROUP))
    copied = 0

    def writes(advance: Callable[[float], None]) -> Iterator[Write]:
        nonlocal copied
        for batch in batches(chain.from_iterable(found), size):
            groups = defaultdict(list)
            for relation, fact in batch:
                groups[relation].append(fact)
            advance(len(batch))
            copied += len(batch)
            yield statement("publish/fact_vectors", rows=list(groups.items()), copied=bool(firsts))

    task = "copy relation vectors onto facts" if firsts else "remove relation vectors from facts"
    with progress(task, streaming.counts(database)["facts"]) as advance:
        database.write_all(writes(advance), to_edges=True)
    return copied
