"""Restores the sentence model of a stored TRANSFER run, to apply it to new patterns."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from sensegraph.core.batching import batches
from sensegraph.core.disk_array import AnyArray
from sensegraph.core.records import Edges
from sensegraph.core.storage import InMemory
from sensegraph.core.vectors import Array, Vectors
from sensegraph.embeddings import pattern_encoders
from sensegraph.embeddings.path_ranker.inference import linear
from sensegraph.embeddings.path_ranker.predictor import Predictor
from sensegraph.embeddings.transfer.state import check_encoder, has_network

PATTERNS_AT_ONCE = 64


def predictor(
    arrays: Mapping[str, AnyArray], settings: Mapping[str, Any], edges: Callable[[Sequence[str]], list[Edges]]
) -> Predictor:
    """Makes the `Predictor` of a run from its `predictor_arrays`."""
    if not has_network(arrays):
        name = settings.get("encoder", pattern_encoders.DOC2VEC)
        pretrained = None if name == pattern_encoders.DOC2VEC else pattern_encoders.Pretrained(name)
        return Predictor(arrays, edges, pretrained, None, 0)
    encoder = _encoder(small := InMemory(arrays), settings)
    return Predictor(arrays, edges, encoder, partial(network, small), settings["translation_weight"])


def hidden(state: Mapping[str, Array], settings: Mapping[str, Any], patterns: list[str]) -> Vectors:
    """Returns the translation f(s) of each pattern."""
    encoded = map(_encoder(state, settings), batches(patterns, PATTERNS_AT_ONCE))
    return Vectors(patterns, network(state, np.concatenate(list(encoded))))


def network(state: Mapping[str, Array], encoded: Array) -> Array:
    """Applies the stored network f to encoded patterns."""
    return linear(state, "network.2", np.tanh(linear(state, "network.0", encoded)))


def _encoder(state: Mapping[str, Array], settings: Mapping[str, Any]) -> pattern_encoders.Encoder:
    encoder = pattern_encoders.restore(settings["encoder"], state)
    check_encoder(state, settings["encoder"], encoder.dim)
    return encoder
