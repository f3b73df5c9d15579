"""The commands that load data, remove data, and evaluate the vectors on a test set."""

from collections.abc import Callable
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.cli import formatters
from sensegraph.cli.app import command
from sensegraph.cli.file_lists import FileList
from sensegraph.core.records import KINDS, LOADABLE, REMOVABLE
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


def list_option(flag: str, help: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Returns an option that takes names with commas between them, and may be repeated."""
    return click.option(
        flag, multiple=True, metavar="LIST", help=help, callback=lambda _c, _o, given: ",".join(given) or None
    )


@command(formatters.load, "wikipedia enwiki.xml.bz2 --triples freebase.nt.gz")
@click.argument("kind", type=click.Choice(LOADABLE))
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
@click.option(
    "--key", metavar="NAME", help="The column of ids. For a graph: the properties to try, with commas."
)
@click.option("--name", metavar="NAME", help="The same for names. Default: name or title.")
@list_option("--columns", "For a table: the columns that are relations. For documents: those of the text.")
@list_option("--labels", "For a graph: read only the nodes with these. For a table: give its rows these.")
@list_option("--types", "For a graph: read only the relationships of these types.")
@click.option("--query", metavar="CYPHER", help="For a graph: read this query's heads, relations and tails.")
@click.option("--prefix", is_flag=True, help="For a graph or a table: put the label before each key.")
@click.option(
    "--username", help="For another graph. Default: neo4j. Its password is in SENSEGRAPH_SOURCE_PASSWORD."
)
@click.option("--database", help="For another graph: the database on its server.")
@click.option("--write-to", metavar="PROPERTY", help="For a graph: keep each vector on your own node too.")
@click.option(
    "--space", type=click.Choice(list(registry.entity_spaces())), help="For --write-to. Default: facts."
)
def load(graph: Graph, kind: str, files: tuple[str, ...], **options: Any) -> LoadReport:
    """Load files, URLs or standard input (-), folders of documents, or your own Neo4j graph.

    A file may be Parquet, or text that is plain or compressed. `load graph` takes the address of another
    database, or nothing for the one that sensegraph uses.
    """
    return graph.load(kind, files, **options)


@command(formatters.removal, 'articles "Alan Turing"')
@click.argument("kind", type=click.Choice(REMOVABLE))
@click.argument("names", nargs=-1)
@click.option("--file", metavar="FILE", help="Lists the articles or triples, in place of names.")
@click.option("--source", help="Remove only this source's. Default: every source's.")
def remove(graph: Graph, kind: str, names: tuple[str, ...], **options: Any) -> RemoveReport:
    """Take out articles by title, triples by head, relation and tail, documents by id, or whole sources.

    `remove vectors PROPERTY` takes what `load graph --write-to` wrote off your own nodes.
    """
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
