"""The commands that train vectors, list past runs and roll them back."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.cli import run_reports
from sensegraph.cli.app import command
from sensegraph.core.progress import log
from sensegraph.embeddings.registry import MODELS, fact_model
from sensegraph.results import Run

ANY_MODEL = click.Choice([*MODELS, "linker"])
EXAMPLE_MODEL = next(iter(MODELS))
GATE = "Keep out a run that is clearly worse than the live one."
config_option = click.option("--config", metavar="FILE", help="A TOML file of settings. Flags override it.")
linker_option = click.option(
    "--linker/--no-linker",
    default=True,
    show_default=True,
    help="Train the linker after new word vectors, or leave it to a later `train linker`.",
)
valid_option = click.option(
    "--valid",
    multiple=True,
    metavar="FILE",
    help=f"True triples that the graph lacks, from which {fact_model()} learns to rank. Default: held out.",
)
distributed_option = click.option(
    "--distributed/--no-distributed",
    default=lambda: "TORCHELASTIC_RUN_ID" in os.environ and os.environ.get("WORLD_SIZE", "1") != "1",
    help="Train together with the other processes of a torchrun. Default: when started by one.",
)


def setting_flags(function: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a command one flag for each setting of any model, with every model's default in its help."""
    declared = {model: {each.name: each for each in fields(spec.settings)} for model, spec in MODELS.items()}
    flags = {name: setting for own in declared.values() for name, setting in own.items()}
    for name, setting in reversed(flags.items()):
        defaults = {model: own[name].default for model, own in declared.items() if name in own}
        shared = len(defaults) == len(MODELS) and len(set(defaults.values())) == 1
        shown = (
            f"default: {setting.default}" if shared else ", ".join(f"{k}: {v}" for k, v in defaults.items())
        )
        flag, kind = name.replace("_", "-"), type(setting.default)
        function = click.option(
            f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}",
            type=click.Choice(setting.metadata["choices"]) if "choices" in setting.metadata else kind,
            default=None,
            help=f"{setting.metadata['help']} [{shown}]",
        )(function)
    return function


@command(run_reports.runs, f"{EXAMPLE_MODEL} --epochs 5", job=True)
@click.argument("model", type=ANY_MODEL, required=False)
@click.argument("files", nargs=-1)
@config_option
@click.option("--gate/--no-gate", default=False, show_default=True, help=GATE)
@linker_option
@distributed_option
@valid_option
@setting_flags
def train(graph: Graph, model: str | None, files: tuple[str, ...], **settings: Any) -> Run | list[Run]:
    """Train a model, or all of them, from scratch, and write the vectors into the graph.

    The linker is trained along with the word vectors. Name it to train it on its own, as after --no-linker,
    or on FILES of labelled documents.
    A trained model keeps its dimension. Only --dim changes it, which interrupts readers.
    """
    with _quiet_unless_rank_0(settings["distributed"]):
        return graph.train(model, files, **_given(settings)) if model else graph.train(**_given(settings))


@command(run_reports.runs, "--config refresh.toml", job=True)
@click.argument("model", type=click.Choice(list(MODELS)), required=False)
@click.option("--force", is_flag=True, help="Train even if nothing is new.")
@config_option
@click.option("--gate/--no-gate", default=True, show_default=True, help=GATE)
@linker_option
@distributed_option
@valid_option
@setting_flags
def refresh(graph: Graph, model: str | None, **settings: Any) -> list[Run]:
    """Train on from the live vectors, so that they take in what was loaded or removed.

    A setting that is not given is the live run's. Exits with 3 if the gate keeps a run out, and with 4 if
    another job is running.
    """
    with _quiet_unless_rank_0(settings["distributed"]):
        return graph.refresh(model, **_given(settings))


@command(run_reports.history, EXAMPLE_MODEL)
@click.argument("model", type=ANY_MODEL, required=False)
def runs(graph: Graph, model: str | None) -> list[Run]:
    """List past runs with their settings and metrics, newest first."""
    return graph.runs(model)


@command(run_reports.restored, EXAMPLE_MODEL, job=True)
@click.argument("model", type=ANY_MODEL, required=False)
def rollback(graph: Graph, model: str | None) -> list[Run]:
    """Restore the vectors from before the last train or refresh, or only one model's."""
    return graph.rollback(model)


@contextmanager
def _quiet_unless_rank_0(distributed: bool) -> Iterator[None]:
    """Makes every rank but rank 0 print only what goes wrong, so that the result appears once."""
    if quiet := distributed and os.environ.get("RANK", "0") != "0":
        log.setLevel(logging.WARNING)
    yield
    if quiet:
        click.get_current_context().exit()


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    """Returns only the settings that were given on the command line."""
    return {name: value for name, value in settings.items() if value is not None}
