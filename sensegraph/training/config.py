"""Each model's settings, from the flags, a TOML file, and the live run."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sensegraph.embeddings.settings import MODELS, PRESETS, MpmeSettings, TransferSettings, settings_of
from sensegraph.errors import InputError, UsageError
from sensegraph.results import Run

Given = dict[str, Any]
ModelSettings = MpmeSettings | TransferSettings
NAMES = {model: {each.name for each in fields(settings)} for model, settings in MODELS.items()}
SWITCHES = {each.name for settings in MODELS.values() for each in fields(settings) if each.type is bool}
OF_THE_MACHINE = ("workers", "device", "batched")
OF_THE_SHAPE = ("dim", "hidden", "encoder")


def plan(model: str | None, flags: Given, config: Path | None) -> dict[str, Given]:
    """What is given for each model to train. Each takes those of the flags that it has."""
    if model is not None and model not in MODELS:
        raise UsageError(f'There is no model "{model}". Choose from {", ".join(MODELS)}, linker.')
    models = [model] if model else list(MODELS)
    if unknown := sorted(flags.keys() - set().union(*map(NAMES.__getitem__, models))):
        raise UsageError(f"{model or 'Training'} has no setting {unknown[0]}.")
    filed = _read(config) if config else {}
    planned = {name: filed.get(name, {}) | _own(name, flags) for name in models}
    for name, given in planned.items():
        settings_of(name, given)  # A bad value is refused before a server starts.
    return planned


def from_scratch(model: str, given: Given, live: Run | None) -> ModelSettings:
    """The dimension stays the live one unless another is asked for, since a change interrupts readers."""
    if live and "dim" not in _with_preset(given):
        given = given | {"dim": live.settings["dim"]}
    return settings_of(model, given)


def going_on(given: Given, live: Run) -> ModelSettings:
    """What is not given is as in the live run, but with half the epochs of a run from scratch."""
    given = _with_preset(given)
    for name in OF_THE_SHAPE:
        if name in given and given[name] != live.settings[name]:
            raise UsageError(
                f"A refresh keeps {live.model}'s {name}, which is {live.settings[name]}. "
                f"To change it, run `sensegraph train {live.model} --{name} {given[name]}`."
            )
    kept = {
        name: value for name, value in _own(live.model, live.settings).items() if name not in OF_THE_MACHINE
    }
    if "since" not in live.report:
        kept["epochs"] = math.ceil(kept["epochs"] / 2)
    return settings_of(live.model, kept | given)


def _own(model: str, given: Mapping[str, Any]) -> Given:
    return {name: value for name, value in given.items() if name in NAMES[model] and value is not None}


def _with_preset(given: Given) -> Given:
    return PRESETS.get(str(given.get("preset")), {}) | given


def _read(path: Path) -> dict[str, Given]:
    """Keys at the top are for every model that has them, and a model's table is for it alone."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}.") from error
    top = _spelt(path, document, set(MODELS).union(*NAMES.values()), "")
    filed = {}
    for model in MODELS:
        if not isinstance(table := top.get(model, {}), dict):
            raise UsageError(f"{path}: {model} must be a table. Put its settings under [{model}].")
        filed[model] = _own(model, top) | _spelt(path, table, NAMES[model], f" in [{model}]")
    return filed


def _spelt(path: Path, table: Mapping[str, Any], known: set[str], where: str) -> Given:
    """A key may be spelt as its flag is, and in any letter case."""
    spelt = {}
    for written, value in table.items():
        if (name := written.lower().replace("-", "_")) not in known:
            hint = "".join(f" Did you mean {each}?" for each in get_close_matches(name, known, 1))
            raise UsageError(f'{path}: there is no setting "{written}"{where}.{hint}')
        if name in spelt:
            raise UsageError(f"{path}: {name} is set twice{where}.")
        if isinstance(value, bool) and name not in SWITCHES:
            raise UsageError(f"{path}: {name} cannot be true or false{where}.")
        spelt[name] = value
    return spelt
