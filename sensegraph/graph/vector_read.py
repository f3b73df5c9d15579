"""Reads vectors back out of the graph."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.disk_array import Array, slices
from sensegraph.core.packed_keys import WORKING_BYTES
from sensegraph.core.progress import progress
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Vectors
from sensegraph.errors import ResizingError
from sensegraph.graph import runs, streaming
from sensegraph.graph.database import Database

ROWS_AT_ONCE = 5000


def entities(database: Database, ids: Iterable[str], space: Space) -> Vectors:
    """Returns the vectors of those of the entities that have one in this space."""
    return _read(database, "entity_vectors", ids=sorted(set(ids)), label=space.label, property=space.property)


def words(database: Database, texts: Iterable[str] | None = None) -> Vectors:
    """Returns the vectors of those of the words that have one, with their counts, or of all words."""
    if texts is None:
        return _read(database, "word_vectors")
    found = [
        row
        for batch in batches(sorted(filter(keys.is_storable, set(texts))), ROWS_AT_ONCE)
        for row in database.value("link/words", words=batch)
        if row[2]
    ]
    table = _table((text, vector) for text, _, vector in found)
    return Vectors(table.keys, table.values, np.array([count for _, count, _ in found], np.float32))


def relations(database: Database, ids: Iterable[str] | None = None) -> Vectors:
    """Returns a table of these relations, or of all, in which a row is a vector and then its inverse's."""
    if ids is None:
        return _read(database, "relation_vectors")
    return _table(database.stream("infer/relations", ids=sorted(ids)))


def pairs(database: Database, source: Space, target: Space, most: int) -> tuple[Array, Array]:
    """Returns the vectors in each of two spaces of up to `most` entities that are in both."""
    where = {"sourceLabel": source.label, "sourceProperty": source.property}
    where |= {"targetLabel": target.label, "targetProperty": target.property}
    rows = database.rows("infer/pairs", most=most, **where)
    return _table(("", row[0]) for row in rows).values, _table(("", row[1]) for row in rows).values


def in_chunks(rows: Iterator[Sequence[Any]], size: int = ROWS_AT_ONCE) -> Iterator[Vectors]:
    """Collects rows of a key and a vector into tables of up to `size` rows."""
    while (chunk := _table(islice(rows, size))).keys:
        yield chunk


def word_chunks(database: Database, dim: int) -> Iterator[Vectors]:
    """Yields the vectors of all words, a few megabytes at a time."""
    for texts, vectors in _chunks(database.stream("stream/word_vectors"), dim, "words", database):
        yield Vectors(texts, vectors)


def fact_chunks(database: Database, dim: int) -> Iterator[tuple[Array, Array]]:
    """Yields the node numbers and the `factEmbedding` of all entities that have one, a chunk at a time."""
    for numbers, vectors in _chunks(database.stream("evaluate/fact_vectors"), dim, "entities", database):
        yield np.array(numbers), vectors


def lack_of_text(database: Database, space: Space) -> str | None:
    """Returns why a space of words or senses is empty although its model is trained, if that is so."""
    run = runs.live(database, space.model) if space.label in ("Word", "Sense") else None
    if run is None or run.metrics.get("tokens"):
        return None
    return (
        f"{space.model} was trained on links alone, since the graph held no text. Load the articles without "
        f"--links-only, and run `sensegraph train {space.model}`."
    )


def as_array(values: list[float]) -> Array:
    """Returns the values as float32, in less than half the time that `np.array` takes."""
    return np.frombuffer(struct.pack(f"{len(values)}f", *values), np.float32)


def _chunks(
    rows: Iterator[Sequence[Any]], dim: int, counted: str, database: Database
) -> Iterator[tuple[list[Any], Array]]:
    """Collects rows that end with a key and a vector. The progress is out of this count of the graph's."""
    size = next(slices(2**31, 8 * dim + WORKING_BYTES)).stop
    with progress(f"rank {counted}", streaming.counts(database)[counted]) as advance:
        for chunk in in_chunks(((key, vector) for *_, key, vector in rows), size):
            if chunk.dim != dim:
                raise ResizingError
            yield chunk.keys, chunk.values
            advance(len(chunk.keys))


def _read(database: Database, query: str, **parameters: Any) -> Vectors:
    return _table(database.stream(f"stream/{query}", **parameters))


def _table(rows: Iterable[Sequence[Any]]) -> Vectors:
    names, vectors = [], []
    for name, values in rows:
        names.append(name)
        vectors.append(as_array(values))
    if len(set(map(len, vectors))) > 1:
        raise ResizingError
    return Vectors(names, np.stack(vectors) if vectors else np.empty((0, 0), np.float32))
