"""The registry of models. No other module outside a model's own package knows a model by its name."""

from collections.abc import Mapping
from typing import Any

from sensegraph.core.spaces import Space
from sensegraph.embeddings.mpme import spec as mpme
from sensegraph.embeddings.mpme.settings import MpmeKeywords
from sensegraph.embeddings.predictor import spec as predictor
from sensegraph.embeddings.predictor.settings import PredictorKeywords
from sensegraph.embeddings.spec import ModelSpec
from sensegraph.embeddings.transfer import spec as transfer
from sensegraph.embeddings.transfer.settings import TransferKeywords
from sensegraph.errors import UsageError

MODELS: dict[str, ModelSpec[Any]] = {
    spec.name: spec for spec in (mpme.SPEC, transfer.SPEC, predictor.with_vectors(transfer.TRANSE))
}
"""Every model, by name, in the order in which `train` trains them."""


class _Default(str):
    """A default argument, which can be told from the same text that a caller passed."""


DEFAULT_SPACE: str = _Default("links")
"""The space that is used where none is named. If it has no vectors, the first that has any is used."""


class TrainingSettings(MpmeKeywords, TransferKeywords, PredictorKeywords, total=False):
    """The settings that `Graph.train` and `Graph.refresh` take as keyword arguments.

    `sensegraph train --help` describes each of them, and gives each model's default.
    """


def spaces() -> dict[str, Space]:
    """Returns every space that has a name, by that name. `export` takes any of them."""
    return {space.name: space for spec in MODELS.values() for space in spec.spaces if space.name}


def entity_spaces() -> dict[str, Space]:
    """Returns the named spaces in which entities can be compared, as `nearest` does."""
    return {name: space for name, space in spaces().items() if space.is_of_entities() and space.index}


def searchable_spaces() -> dict[str, Space]:
    """Returns the named spaces that `nearest` can search: those of entities, and the words."""
    return {name: space for name, space in spaces().items() if space.index}


def space(name: str, choices: Mapping[str, Space] | None = None) -> Space:
    """Returns the space of this name, from among all named spaces or the given choices."""
    choices = spaces() if choices is None else choices
    if name not in choices:
        raise UsageError(f'There is no space "{name}". Choose from {", ".join(choices)}.')
    return choices[name]


def linking_model() -> str:
    """Returns the name of the model whose word and sense vectors the linker reads."""
    return space("text").model


def completion_model() -> ModelSpec[Any]:
    """Returns the model that fills blanks and answers questions."""
    return next(spec for spec in MODELS.values() if spec.predictor)


def fact_model() -> str:
    """Returns the name of the model that predicts missing facts."""
    return next(spec.name for spec in MODELS.values() if spec.ranks_facts)
