"""Restores the sentence model of a stored TRANSFER run, to apply it to new patterns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import nn

from sensegraph.core.records import Edges, Known
from sensegraph.core.vectors import Array, Vectors
from sensegraph.embeddings import pattern_encoders
from sensegraph.embeddings.path_ranker.predictor import Predictor, restored
from sensegraph.embeddings.transfer.model import hidden_relation
from sensegraph.embeddings.transfer.state import check_encoder


def predictor(
    state: Mapping[str, Array],
    settings: Mapping[str, Any],
    entities: Iterable[Known],
    edges: Callable[[Sequence[str]], list[Edges]],
) -> Predictor:
    """Makes the `Predictor` of a run that was trained on sentences."""
    encoder, network = _sentence_model(state, settings)
    return Predictor(state, entities, edges, encoder, network, settings["translation_weight"])


@torch.no_grad()
def hidden(state: Mapping[str, Array], settings: Mapping[str, Any], patterns: list[str]) -> Vectors:
    """Returns the translation f(s) of each pattern."""
    encoder, network = _sentence_model(state, settings)
    return Vectors(patterns, network(torch.from_numpy(encoder(patterns))).numpy())


def _sentence_model(
    state: Mapping[str, Array], settings: Mapping[str, Any]
) -> tuple[pattern_encoders.Encoder, nn.Module]:
    encoder = pattern_encoders.restore(settings["encoder"], state)
    check_encoder(state, settings["encoder"], encoder.dim)
    # Making a layer draws random weights, which must not disturb the caller's generator.
    with torch.random.fork_rng([]):
        network = hidden_relation(encoder.dim, settings["hidden"], settings["dim"])
    return encoder, restored(network, state, "network")
