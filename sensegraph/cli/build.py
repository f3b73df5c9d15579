"""Commands that fill the graph, train on it and score the result."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.cli import text
from sensegraph.cli.frame import command
from sensegraph.embeddings.settings import MODELS
from sensegraph.evaluation import TASKS
from sensegraph.graph.asking import SPACES
from sensegraph.linking import EXPONENT, METHODS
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
            type=click.Choice(setting.metadata["choices"]) if "choices" in setting.metadata else kind,
            default=None,
            help=f"{setting.metadata['help']} [{shown}]",
        )(function)
    return function


@command(text.load)
@click.argument("kind", type=click.Choice(KINDS))
@click.argument("files", nargs=-1)
@click.option("--source", help="The name to record as where this came from. Default: each file's name.")
@click.option("--skip-bad-lines", is_flag=True, help="Count bad lines and go on.")
@click.option(
    "--from-articles", is_flag=True, help="For sentences: mine the graph's articles, in place of files."
)
@click.option("--min-sentences", type=int, help="When mining: sentences that an entity needs. Default: 3.")
def load(graph: Graph, kind: str, files: tuple[str, ...], **options: Any) -> LoadReport:
    """Load files into the graph. They may be compressed (.gz, .bz2, .xz)."""
    return graph.load(kind, files, **options)


@command(text.runs)
@click.argument("model", type=click.Choice([*MODELS, "linker"]), required=False)
@click.argument("files", nargs=-1)
@setting_flags
def train(graph: Graph, model: str | None, files: tuple[str, ...], **settings: Any) -> Run | list[Run]:
    """Train a model, or both, from scratch, and write the vectors into the graph.

    The linker is trained with mpme. Name it to train it again, or on FILES of labelled documents.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    return graph.train(model, files, **given) if model else graph.train(**given)


@command(text.metrics)
@click.argument("task", type=click.Choice(TASKS))
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--space", type=click.Choice(list(SPACES)), help="For relatedness: the space to score. Default: links."
)
@click.option(
    "--known", multiple=True, metavar="FILE", help="For triples: further true triples to filter by."
)
@click.option(
    "--no-paths",
    "paths",
    flag_value=False,
    default=True,
    help="For completion and answers: translation alone.",
)
@click.option(
    "--train", multiple=True, metavar="FILE", help="For linking: labelled documents to learn from first."
)
@click.option("--method", type=click.Choice(METHODS), help="For linking. Default: ranker.")
@click.option("--exponent", type=float, help=f"For linking by l2r or s2c: the prior's. Default: {EXPONENT}.")
def evaluate(graph: Graph, task: str, files: tuple[str, ...], **options: Any) -> dict[str, float]:
    """Score the vectors in the graph against an evaluation set."""
    return graph.evaluate(task, files, **options)
