"""Commands that fill the graph, train on it and score the result."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.cli import text
from sensegraph.cli.frame import command
from sensegraph.embeddings.settings import MODELS
from sensegraph.graph.asking import SPACES
from sensegraph.records import KINDS
from sensegraph.results import LoadReport, Run


def setting_flags(function: Callable[..., Any]) -> Callable[..., Any]:
    declared = {model: {each.name: each for each in fields(settings)} for model, settings in MODELS.items()}
    for name, setting in reversed((declared["mpme"] | declared["transfer"]).items()):
        defaults = {model: own[name].default for model, own in declared.items() if name in own}
        shared = len(defaults) == len(MODELS) and len(set(defaults.values())) == 1
        shown = (
            f"default: {setting.default}" if shared else ", ".join(f"{k}: {v}" for k, v in defaults.items())
        )
        flag, kind = name.replace("_", "-"), type(setting.default)
        function = click.option(
            f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}",
            type=kind,
            default=None,
            help=f"{setting.metadata['help']} [{shown}]",
        )(function)
    return function


@command(text.load)
@click.argument("kind", type=click.Choice(KINDS))
@click.argument("files", nargs=-1, required=True)
@click.option("--source", help="The name to record as where this came from. Default: each file's name.")
@click.option("--skip-bad-lines", is_flag=True, help="Count bad lines and go on.")
def load(
    graph: Graph, kind: str, files: tuple[str, ...], source: str | None, skip_bad_lines: bool
) -> LoadReport:
    """Load files into the graph. They may be compressed (.gz, .bz2, .xz)."""
    return graph.load(kind, files, source=source, skip_bad_lines=skip_bad_lines)


@command(text.runs)
@click.argument("model", type=click.Choice(list(MODELS)), required=False)
@setting_flags
def train(graph: Graph, model: str | None, **settings: Any) -> Run | list[Run]:
    """Train a model, or both, from scratch, and write the vectors into the graph."""
    return graph.train(model, **{name: value for name, value in settings.items() if value is not None})


@command(text.pairs)
@click.argument("task", type=click.Choice(["relatedness", "analogy", "triples"]))
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--space", type=click.Choice(list(SPACES)), help="For relatedness: the space to score. Default: links."
)
@click.option(
    "--known", multiple=True, metavar="FILE", help="For triples: further true triples to filter by."
)
def evaluate(
    graph: Graph, task: str, files: tuple[str, ...], space: str | None, known: tuple[str, ...]
) -> dict[str, float]:
    """Score the vectors in the graph against an evaluation set."""
    return graph.evaluate(task, files, space=space, known=known)
