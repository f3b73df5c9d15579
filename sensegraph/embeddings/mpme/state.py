"""Derives the published vectors from a run's state. A rollback needs them to come out the same each time."""

from collections.abc import Callable, Mapping
from itertools import chain

import numpy as np

from sensegraph.core.disk_array import AnyArray, Array, chunks, row_slices, slices
from sensegraph.core.keys import is_document
from sensegraph.core.packed_keys import WORKING_BYTES, PackedKeys
from sensegraph.core.storage import Storage
from sensegraph.core.vectors import EmbeddingTable, LazyTable, unit

CENTRED = ("text", "entity", "entity_output")
"""The tables whose mean is stored beside them."""
FEWEST_TO_CENTRE = 10
"""A table with fewer rows is not centred: that would turn two vectors into opposites, and one into zero."""
SCALE_BYTES = 4
"""A row of a lean state has a byte for each value, and then the float32 to multiply them by."""

Reader = Callable[[slice | Array], Array]
"""Returns some rows of a table, as float32."""


def vectors(state: Mapping[str, AnyArray]) -> dict[str, EmbeddingTable]:
    """Returns the table of each of MPME's spaces. Its rows are computed whenever they are taken."""
    text, dim, counts = less_mean(state, "text"), len(state["text_mean"]), state["word_counts"][:]
    senses, context = PackedKeys(state["senses"]), state["context"]
    with_context = np.flatnonzero(np.concatenate([each.any(axis=1) for each in chunks(context)]))
    return {
        "Entity.embedding": _without_documents(_with_placed(state, dim)),
        "Sense.embedding": LazyTable(senses, dim, lambda rows: text(rows + len(counts))),
        "Sense.context": LazyTable(
            senses if len(with_context) == len(senses) else senses.subset(with_context),
            dim,
            lambda rows: widened(context[with_context[rows]]),
        ),
        "Word.embedding": LazyTable(PackedKeys(state["words"]), dim, text, counts),
    }


def entities(state: Mapping[str, AnyArray]) -> Reader:
    """Reads each entity's input vector plus its output vector, both centred and at length 1.

    The inputs alone say which entities are alike. With the outputs, they also say which are linked.
    """
    inputs, outputs = less_mean(state, "entity"), less_mean(state, "entity_output")
    return lambda rows: unit(inputs(rows)) + unit(outputs(rows))


def less_mean(state: Mapping[str, AnyArray], name: str) -> Reader:
    """Reads one of the state's tables, with its stored mean subtracted."""
    table, shared = state[name], state[f"{name}_mean"][:]
    return lambda rows: widened(table[rows]) - shared


def mean(table: AnyArray) -> Array:
    """Returns the mean to subtract from a table.

    Trained vectors share a direction that carries no meaning, and that crowds them together in an index.
    """
    total = np.sum([widened(each).sum(axis=0, dtype=np.float64) for each in chunks(table)], axis=0)
    shared: Array = (total / len(table) if len(table) >= FEWEST_TO_CENTRE else np.zeros_like(total)).astype(
        np.float32
    )
    return shared


def stored(table: AnyArray, lean: bool, storage: Storage) -> AnyArray:
    """Returns a table as a state holds it: at half precision or, in a lean state, with a byte to a value."""
    rows, dim = table.shape
    narrow = storage.zeros((rows, dim + SCALE_BYTES * lean), np.int8 if lean else np.float16)
    for part in row_slices(table):
        narrow[part] = _quantised(table[part]) if lean else table[part]
    return narrow


def widened(rows: Array) -> Array:
    """Returns rows of a `stored` table as float32."""
    if rows.dtype != np.int8:
        return rows.astype(np.float32, copy=False)
    values: Array = rows[:, :-SCALE_BYTES] * rows[:, -SCALE_BYTES:].copy().view("<f4")
    return values


def _quantised(rows: Array) -> Array:
    scales = (np.abs(rows).max(axis=1, keepdims=True) / 127).astype("<f4")
    return np.hstack([np.rint(rows / np.maximum(scales, 1e-30)).astype(np.int8), scales.view(np.int8)])


def _without_documents(table: EmbeddingTable) -> EmbeddingTable:
    """Leaves out the entities of a user's documents, which could crowd the others out of an index."""
    are_documents = np.fromiter(map(is_document, table.keys), bool, len(table.keys))
    if not are_documents.any():
        return table
    kept = np.flatnonzero(~are_documents)
    return LazyTable(table.packed_keys.subset(kept), table.dim, lambda rows: table.take(kept[rows]))


def _with_placed(state: Mapping[str, AnyArray], dim: int) -> EmbeddingTable:
    """Returns the trained entities, and then the held-out and rare ones with their new vectors."""
    keys, trained, placed = PackedKeys(state["entities"]), entities(state), state["placed"]
    if not len(placed):
        return LazyTable(keys, dim, trained)
    placed_keys = PackedKeys(state["placed_entities"])
    kept = np.flatnonzero(placed_keys.find(keys) < 0).astype(np.int32)

    def read(rows: Array) -> Array:
        found, own = np.empty((len(rows), dim), np.float32), rows < len(kept)
        found[own], found[~own] = trained(kept[rows[own]]), widened(placed[rows[~own] - len(kept)])
        return found

    kept_keys = chain.from_iterable(keys.take(kept[part]) for part in slices(len(kept), WORKING_BYTES))
    return LazyTable(PackedKeys.of(chain(kept_keys, placed_keys)), dim, read)
