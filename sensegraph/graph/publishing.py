"""Writes trained vectors onto the graph, and indexes them."""

from collections.abc import Callable, Iterator
from typing import Any

from sensegraph.batching import read_ahead
from sensegraph.graph.database import Database
from sensegraph.progress import log, progress
from sensegraph.vectors import Array, Vectors

INDEXES = {
    "Entity.embedding": "entity_embedding",
    "Sense.embedding": "sense_embedding",
    "Word.embedding": "word_embedding",
    "Entity.factEmbedding": "entity_fact_embedding",
    "SENTENCE.embedding": "sentence_embedding",
}
FLOATS_IN_A_BATCH = 400_000
MENTIONS_IN_A_BATCH = 20_000


def publish(database: Database, vectors: dict[str, Vectors]) -> None:
    """Replaces every vector of these properties. Building an index afresh is faster than updating it."""
    indexes = [INDEXES[place] for place in vectors if place in INDEXES]
    with progress("write vectors", sum(len(table.keys) for table in vectors.values())) as advance:
        # The server builds an index in the background while the next property is written.
        for place, table in sorted(
            vectors.items(), key=lambda each: (each[0] not in INDEXES, -len(each[1].keys))
        ):
            if index := INDEXES.get(place):
                database.rows("schema/drop_index", name=index)
            _write(database, place, table, advance)
            if index:
                database.rows(f"schema/{index}", dim=table.values.shape[1])
    if "Relation.embedding" in vectors:
        log.info("Copying relation vectors onto facts")
        database.rows("publish/fact_vectors")
    log.info("Building vector indexes")
    for index in indexes:
        database.rows("schema/await_index", name=index)


def link_probabilities(database: Database, mentions: list[str], linked: Array, found: Array) -> None:
    """`linked` and `found` count articles, by mention and letter case."""
    with progress("write link probabilities", len(mentions)) as advance:
        for start in range(0, len(mentions), MENTIONS_IN_A_BATCH):
            part = slice(start, start + MENTIONS_IN_A_BATCH)
            shares = linked[part].sum(axis=1) / found[part].sum(axis=1).clip(1)
            columns = mentions[part], shares.tolist(), linked[part].tolist(), found[part].tolist()
            with database.writing() as transaction:
                transaction.rows("publish/link_probabilities", rows=list(zip(*columns, strict=True)))
            advance(len(shares))


def _write(database: Database, place: str, table: Vectors, advance: Callable[[float], None]) -> None:
    label, property = place.lower().partition(".")[0], place.partition(".")[2]
    with database.writing() as transaction:
        holders = transaction.value(f"publish/{label}_holders", property=property)
        outdated = [holder for key, holder in holders if key not in table.rows]
        edges, nodes = (outdated, []) if label == "sentence" else ([], outdated)
        transaction.rows("publish/clear", nodes=nodes, edges=edges, property=property)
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
