"""Writes trained vectors onto the graph, and indexes them."""

from collections.abc import Callable, Iterator
from typing import Any

from sensegraph.batching import batches, read_ahead
from sensegraph.graph.database import Database
from sensegraph.progress import log, progress
from sensegraph.vectors import Vectors

INDEXES = {
    "Entity.embedding": "entity_embedding",
    "Sense.embedding": "sense_embedding",
    "Word.embedding": "word_embedding",
    "Entity.factEmbedding": "entity_fact_embedding",
}
FLOATS_IN_A_BATCH = 400_000


def publish(database: Database, vectors: dict[str, Vectors]) -> None:
    """Replaces every vector of these properties. Building an index afresh is faster than updating it."""
    indexes = {INDEXES[place]: table for place, table in vectors.items() if place in INDEXES}
    for name in indexes:
        database.rows("schema/drop_index", name=name)
    with progress("write vectors", sum(len(table.keys) for table in vectors.values())) as advance:
        for place, table in vectors.items():
            _write(database, place, table, advance)
    if "Relation.embedding" in vectors:
        database.rows("publish/fact_vectors")
    log.info("Building vector indexes")
    for name, table in indexes.items():
        database.rows(f"schema/{name}", dim=table.values.shape[1])
    for name in indexes:
        database.rows("schema/await_index", name=name)


def _write(database: Database, place: str, table: Vectors, advance: Callable[[float], None]) -> None:
    label, property = place.lower().partition(".")[0], place.partition(".")[2]
    holders = database.stream(f"publish/{label}_holders", property=property)
    for nodes in batches([node for key, node in holders if key not in table.rows], 10_000):
        database.rows("publish/clear", nodes=nodes, property=property)
    for rows in read_ahead(_rows(table)):
        with database.writing() as transaction:
            transaction.rows(f"publish/{label}_vectors", rows=rows, property=property)
        advance(len(rows))


def _rows(table: Vectors) -> Iterator[list[Any]]:
    size = FLOATS_IN_A_BATCH // table.values.shape[1]
    for start in range(0, len(table.keys), size):
        part = slice(start, start + size)
        counts = [] if table.counts is None else [table.counts[part].tolist()]
        yield list(zip(table.keys[part], table.values[part].tolist(), *counts, strict=True))
