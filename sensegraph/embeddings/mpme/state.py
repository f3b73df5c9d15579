"""Derives the published vectors from a run's state. A rollback needs them to come out the same each time."""

from collections.abc import Mapping

import numpy as np

from sensegraph.core.vectors import Array, Vectors, unit, unpack_keys

FEWEST_TO_CENTRE = 10
"""A table with fewer rows is not centred: that would turn two vectors into opposites, and one into zero."""


def vectors(state: Mapping[str, Array]) -> dict[str, Vectors]:
    """Returns the table of each of MPME's spaces."""
    words, senses = np.split(less_mean(state, "text"), [len(state["word_counts"])])
    sense_keys = unpack_keys(state["senses"])
    with_context = np.flatnonzero(state["context"].any(axis=1))
    return {
        "Entity.embedding": entities(state).updated(
            Vectors(unpack_keys(state["placed_entities"]), state["placed"])
        ),
        "Sense.embedding": Vectors(sense_keys, senses),
        "Sense.context": Vectors([sense_keys[row] for row in with_context], state["context"][with_context]),
        "Word.embedding": Vectors(unpack_keys(state["words"]), words, state["word_counts"]),
    }


def entities(state: Mapping[str, Array]) -> Vectors:
    """Returns each entity's input vector plus its output vector, both centred and at length 1.

    The inputs alone say which entities are alike. With the outputs, they also say which are linked.
    """
    both = unit(less_mean(state, "entity")) + unit(less_mean(state, "entity_output"))
    return Vectors(unpack_keys(state["entities"]), both)


def less_mean(state: Mapping[str, Array], name: str) -> Array:
    """Returns one of the state's tables as float32, with its stored mean subtracted."""
    table: Array = state[name].astype(np.float32) - state[f"{name}_mean"]
    return table


def mean(table: Array) -> Array:
    """Returns the mean to subtract from a table.

    Trained vectors share a direction that carries no meaning, and that crowds them together in an index.
    """
    shared = np.zeros(table.shape[1], np.float32)
    if len(table) >= FEWEST_TO_CENTRE:
        shared[:] = table.mean(axis=0, dtype=np.float64)
    return shared
