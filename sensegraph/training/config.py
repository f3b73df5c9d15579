"""Works out each model's settings from the flags, a TOML file and the live run."""

import hashlib
import json
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from sensegraph.core.records import Triple
from sensegraph.embeddings.registry import MODELS
from sensegraph.embeddings.settings import VectorSettings
from sensegraph.errors import InputError, UsageError
from sensegraph.results import Run

Given = dict[str, Any]
"""The settings that the user gave for one model, by name."""


@dataclass(frozen=True)
class TrainingRequest:
    """What the user asked a job to do. A job that was cut off is resumed by an equal request."""

    command: Literal["train", "refresh"]
    given: dict[str, Given]
    """The models to train, each with the settings that were given for it."""
    gated: bool
    force: bool = True
    """Whether to train a model even if its data has not changed."""
    linker: bool = True
    """Whether to train the linker if it is due. A job is resumed whatever this is."""
    valid: tuple[Triple, ...] | None = None
    """The validation facts as their file has them, for the model that takes some."""

    @property
    def valid_digest(self) -> str | None:
        return (
            hashlib.sha256(json.dumps(sorted(self.valid)).encode()).hexdigest()[:16] if self.valid else None
        )


def plan(model: str | None, flags: Mapping[str, Any], config: Path | None) -> dict[str, Given]:
    """Returns the given settings of this model, or of every model. Each takes the flags that it has."""
    if model is not None and model not in MODELS:
        raise UsageError(f'There is no model "{model}". Choose from {", ".join(MODELS)}, linker.')
    models = [model] if model else list(MODELS)
    if unknown := sorted(flags.keys() - set().union(*map(_names, models))):
        raise UsageError(f"{model or 'Training'} has no setting {unknown[0]}.")
    from_file = _read(config) if config else {}
    planned = {name: from_file.get(name, {}) | _own(name, flags) for name in models}
    for name, given in planned.items():
        _settings(name).of(given)  # This refuses a bad value before any server is started.
    return planned


def for_training(model: str, given: Given, live: Run | None) -> VectorSettings:
    """Returns the settings of a run from scratch.

    The dimension stays that of the live run unless another is given, since changing it interrupts readers.
    """
    settings = _settings(model)
    if live and "dim" not in settings.with_preset(given):
        given = given | {"dim": live.settings["dim"]}
    return settings.of(given)


def for_refresh(given: Given, live: Run) -> VectorSettings:
    """Returns the settings of a refresh.

    A setting that is not given is the live run's, but the epochs are half those of a run from scratch.
    """
    settings = _settings(live.model)
    given = settings.with_preset(given)
    for name in settings.names("shape"):
        if name in given and given[name] != live.settings[name]:
            raise UsageError(
                f"A refresh keeps {live.model}'s {name}, which is {live.settings[name]}. "
                f"To change it, run `sensegraph train {live.model} --{name} {given[name]}`."
            )
    local = settings.names("machine")
    kept = {name: value for name, value in _own(live.model, live.settings).items() if name not in local}
    if "since" not in live.report:  # The live run is no refresh, so its epochs have not been halved yet.
        kept["epochs"] = math.ceil(kept["epochs"] / 2)
    return settings.of(kept | given)


def _settings(model: str) -> type[VectorSettings]:
    return MODELS[model].settings


def _names(model: str) -> set[str]:
    return set(_settings(model).names())


def _own(model: str, given: Mapping[str, Any]) -> Given:
    """Returns those of the given settings that this model has."""
    names = _names(model)
    return {name: value for name, value in given.items() if name in names and value is not None}


def _read(path: Path) -> dict[str, Given]:
    """Reads a TOML file. Keys at its top apply to every model that has them, and a table to one model."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}.") from error
    top = _normalised(path, document, set(MODELS).union(*map(_names, MODELS)), "")
    by_model = {}
    for model in MODELS:
        if not isinstance(table := top.get(model, {}), dict):
            raise UsageError(f"{path}: {model} must be a table. Put its settings under [{model}].")
        by_model[model] = _own(model, top) | _normalised(path, table, _names(model), f" in [{model}]")
    return by_model


def _normalised(path: Path, table: Mapping[str, Any], known: set[str], where: str) -> Given:
    """Checks a table's keys, which may be written with hyphens as flags are, and in any letter case."""
    switches = {each.name for model in MODELS for each in fields(_settings(model)) if each.type is bool}
    normalised = {}
    for written, value in table.items():
        if (name := written.lower().replace("-", "_")) not in known:
            hint = "".join(f" Did you mean {each}?" for each in get_close_matches(name, known, 1))
            raise UsageError(f'{path}: there is no setting "{written}"{where}.{hint}')
        if name in normalised:
            raise UsageError(f"{path}: {name} is set twice{where}.")
        if isinstance(value, bool) and name not in switches:
            raise UsageError(f"{path}: {name} cannot be true or false{where}.")
        normalised[name] = value
    return normalised
