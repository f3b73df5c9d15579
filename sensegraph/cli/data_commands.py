"""The commands that load data, remove data, and evaluate the vectors on a test set."""

from collections.abc import Callable
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.cli import formatters
from sensegraph.cli.app import command
from sensegraph.cli.file_lists import FileList
from sensegraph.core.records import KINDS, REMOVABLE
from sensegraph.embeddings import registry
from sensegraph.evaluation import METHODS, TASKS
from sensegraph.linking import EXPONENT
from sensegraph.results import LoadReport, RemoveReport


def further_kinds(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds a flag for each kind of file that can join another kind in one load."""
    for kind in reversed([each for each in KINDS if each != "sentences"]):
        help = f"Files to load with the others, as `load {kind}` does."
        flag = click.option(f"--{kind}", cls=FileList, multiple=True, metavar="FILE...", help=help)
        function = flag(function)
    return function


@command(formatters.load, "wikipedia enwiki.xml.bz2 --triples freebase.nt.gz")
@click.argument("kind", type=click.Choice(KINDS))
@click.argument("files", nargs=-1)
@further_kinds
@click.option("--source", help="The name to record as where this came from. Default: each file's name.")
@click.option("--skip-bad-lines", is_flag=True, help="Count bad lines and go on.")
@click.option(
    "--from-articles", is_flag=True, help="For sentences: mine the graph's articles, in place of files."
)
@click.option("--min-sentences", type=int, help="When mining: sentences that an entity needs. Default: 3.")
@click.option("--replace", is_flag=True, help="Then remove whatever else of this kind the source had.")
@click.option(
    "--relations",
    multiple=True,
    metavar="LIST",
    help="For triples: keep only these, such as P31,P279 or /film or '/people/*/spouse*'.",
)
@click.option("--min-degree", type=int, help="For triples: keep only entities with so many facts.")
@click.option(
    "--language", default="en", help="Of the names and titles to take, or of the articles. Default: en."
)
@click.option(
    "--importer/--no-importer",
    default=None,
    help="Use Neo4j's offline importer. Default: for a large load into an empty managed database.",
)
@click.option("--links-only", is_flag=True, help="For wikipedia: store the links and redirects, and no text.")
@click.option(
    "--lean", is_flag=True, help="For a graph's first load: store less, and no sources of links and facts."
)
@click.option(
    "--check-disk/--no-check-disk",
    default=True,
    help="Refuse a load that is estimated to fill a disk. Default: refuse it.",
)
def load(graph: Graph, kind: str, files: tuple[str, ...], **options: Any) -> LoadReport:
    """Load files, URLs or standard input (-). They may be Parquet, or text that is plain or compressed."""
    return graph.load(kind, files, **options)


@command(formatters.removal, 'articles "Alan Turing"')
@click.argument("kind", type=click.Choice(REMOVABLE))
@click.argument("names", nargs=-1)
@click.option("--file", metavar="FILE", help="Lists the articles or triples, in place of names.")
@click.option("--source", help="Remove only this source's. Default: every source's.")
def remove(graph: Graph, kind: str, names: tuple[str, ...], **options: Any) -> RemoveReport:
    """Take out articles by title, triples by head, relation and tail, or whole sources."""
    return graph.remove(kind, names, **options)


@command(formatters.metrics, "triples test.txt --known valid.txt")
@click.argument("task", type=click.Choice(TASKS))
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--space",
    type=click.Choice(list(registry.entity_spaces())),
    help="For relatedness: the space to score. Default: as for nearest.",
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
@click.option(
    "--method",
    type=click.Choice([each for own in METHODS.values() for each in own]),
    help=" ".join(f"For {task}, the default is {own[0]}." for task, own in METHODS.items()),
)
@click.option("--exponent", type=float, help=f"For linking by l2r or s2c: the prior's. Default: {EXPONENT}.")
def evaluate(graph: Graph, task: str, files: tuple[str, ...], **options: Any) -> dict[str, float]:
    """Score the vectors in the graph against an evaluation set."""
    return graph.evaluate(task, files, **options)
