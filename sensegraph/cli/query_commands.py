"""The commands that query the graph or export from it."""

import json
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.cli import formatters, tables
from sensegraph.cli.app import command
from sensegraph.cli.options import k_option, space_option
from sensegraph.core.progress import log
from sensegraph.core.records import HUB
from sensegraph.embeddings import registry
from sensegraph.graph.raw_query import uses_parameter
from sensegraph.linking import EXPONENT, METHODS, MIN_SCORE
from sensegraph.results import Browsing, Completion, Export, RelationPath, Sense

LIKELY = 0.5
"""The score from which an answer is more likely right than wrong."""

paths_option = click.option(
    "--no-paths",
    "paths",
    flag_value=False,
    default=True,
    help="Rank by the translation alone, as the paper does.",
)
min_score_option = click.option(
    "--min-score", default=0.0, show_default=True, help="Leave out entities that score less."
)


@command(formatters.senses, "mercury")
@click.argument("phrase")
def senses(graph: Graph, phrase: str) -> list[Sense]:
    """List what a phrase can mean."""
    return graph.senses(phrase)


@command(formatters.links, '"Mercury is the closest planet to the Sun."')
@click.argument("text", required=False)
@click.option(
    "--span", type=int, nargs=2, multiple=True, metavar="START END", help="Link only here. Repeat for more."
)
@click.option("--file", metavar="FILE", help="Link a file of documents, in place of a text.")
@click.option("--method", type=click.Choice(METHODS), default="ranker", show_default=True)
@click.option("--exponent", default=EXPONENT, show_default=True, help="For l2r and s2c: the prior's.")
@click.option("--min-score", default=MIN_SCORE, show_default=True, help="Leave out links that score less.")
def link(graph: Graph, span: tuple[tuple[int, int], ...], **arguments: Any) -> Any:
    """Find the entities that a text names."""
    return graph.link(spans=span or None, **arguments)


@command(formatters.browsing, "mercury")
@click.argument("phrase", required=False)
@click.option("--no-open", "open", flag_value=False, default=True, help="Only print the address.")
def browse(graph: Graph, phrase: str | None, open: bool) -> Browsing:
    """Open Neo4j Browser with a guide to what a phrase can mean."""
    return graph.browse(phrase, open)


@command(formatters.paths, '"Albert Einstein" Germany')
@click.argument("a")
@click.argument("b")
@k_option
@click.option("--max-facts", default=HUB, show_default=True, help="Pass through no entity with more facts.")
@click.option(
    "--links/--no-links", default=None, help="Follow links too. Default: if one of the two has no facts."
)
def paths(graph: Graph, a: str, b: str, k: int, max_facts: int, links: bool | None) -> list[RelationPath]:
    """List the shortest paths of up to four facts, or links, between two entities."""
    return graph.paths(a, b, k, max_facts, links=links)


@command(formatters.completions, '"Albert Einstein was born in ___"')
@click.argument("text")
@click.option("--subject", metavar="NAME", help="The entity that is known. Default: found in the text.")
@k_option
@paths_option
@min_score_option
def complete(graph: Graph, **arguments: Any) -> list[Completion]:
    """Rank entities for the blank ___, or for the end of the text."""
    return _with_doubt(graph.complete(**arguments))


@command(formatters.completions, '"Who directed Jaws?"')
@click.argument("question")
@click.option(
    "--topic", metavar="NAME", help="The entity that is asked about. Default: found in the question."
)
@k_option
@paths_option
@min_score_option
def answer(graph: Graph, **arguments: Any) -> list[Completion]:
    """Rank candidate answers to a question."""
    return _with_doubt(graph.answer(**arguments))


@command(tables.table, "sense_words -p phrase=mercury")
@click.argument("cypher", metavar="CYPHER|NAME")
@click.option(
    "--param",
    "-p",
    multiple=True,
    metavar="NAME=VALUE",
    help="A parameter. A value that is not JSON is text.",
)
@click.option("--read-only", is_flag=True, help="Have Neo4j refuse the query if it writes.")
def query(graph: Graph, cypher: str, param: tuple[str, ...], read_only: bool) -> list[dict[str, Any]]:
    """Run Cypher, or a shipped query such as senses, sense_words or search."""
    parameters = dict(map(_parameter, param))
    if read_only:
        if uses_parameter(cypher, "read_only"):
            raise click.UsageError("With --read-only, give the parameter $read_only another name.")
        parameters["read_only"] = True
    return graph.query(cypher, **parameters)


@command(formatters.export, "entities.txt --space links")
@click.argument("file")
@space_option(registry.spaces())
@click.option("--overwrite", is_flag=True, help="Replace the files, once the new ones are whole.")
def export(graph: Graph, file: str, space: str, overwrite: bool) -> Export:
    """Write vectors to word2vec's .txt or .bin, .parquet, .safetensors, .npy or a projector's .tsv."""
    return graph.export(file, space, overwrite)


def _with_doubt(found: list[Completion]) -> list[Completion]:
    """Returns the answers, after a warning if none of them is likely."""
    if found and found[0].score < LIKELY:
        log.warning("No answer is likely, so these are guesses. The graph may not hold the fact.")
    return found


def _parameter(given: str) -> tuple[str, Any]:
    """Splits NAME=VALUE. The value is read as JSON if it is valid JSON, and otherwise as text."""
    name, equals, value = given.partition("=")
    if not equals:
        raise click.UsageError(f'--param takes NAME=VALUE, not "{given}".')
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value
