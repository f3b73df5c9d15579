"""The vectors that users see, from a run's state."""

import json
from collections.abc import Mapping

import numpy as np

from sensegraph.core.vectors import Array, Vectors, pack_keys, unpack_keys


def vectors(state: Mapping[str, Array]) -> dict[str, Vectors]:
    relations, (forward, inverse) = unpack_keys(state["relations"]), np.split(state["relation"], 2)
    hidden = Vectors([], forward[:0])
    if "hidden" in state:
        hidden = Vectors(json.loads(state["patterns"].tobytes()), state["hidden"])
    return {
        "Entity.factEmbedding": Vectors(unpack_keys(state["entities"]), state["entity"]),
        "Relation.embedding": Vectors(relations, forward),
        "Relation.inverseEmbedding": Vectors(relations, inverse),
        "SENTENCE.embedding": hidden,
    }


def of_hidden(hidden: Vectors) -> dict[str, Array]:
    """f(s) by pattern, as `vectors` reads it. A pattern may hold a line break."""
    return {"patterns": pack_keys([json.dumps(hidden.keys)]), "hidden": hidden.values}
