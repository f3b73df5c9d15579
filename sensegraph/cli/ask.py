"""Commands that ask the graph."""

import json
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.cli import text
from sensegraph.cli.frame import command
from sensegraph.graph.asking import MAX_K, SPACES
from sensegraph.results import Neighbour, Sense


@command(text.neighbours)
@click.argument("name")
@click.option("-k", type=click.IntRange(1, MAX_K), default=10, show_default=True, help="How many.")
@click.option("--space", type=click.Choice(list(SPACES)), default="links", show_default=True)
@click.option("--cypher", is_flag=True, help="Print the query, ready for Browser, instead of running it.")
def nearest(graph: Graph, name: str, k: int, space: str, cypher: bool) -> list[Neighbour] | str:
    """List the entities nearest one, given by title, redirect, name, mid or id."""
    return graph.nearest_cypher(name, k, space) if cypher else graph.nearest(name, k, space)


@command(text.senses)
@click.argument("phrase")
def senses(graph: Graph, phrase: str) -> list[Sense]:
    """List what a phrase can mean."""
    return graph.senses(phrase)


@command(text.table)
@click.argument("cypher", metavar="CYPHER|NAME")
@click.option(
    "--param",
    "-p",
    multiple=True,
    metavar="NAME=VALUE",
    help="A parameter. A value that is not JSON is text.",
)
def query(graph: Graph, cypher: str, param: tuple[str, ...]) -> list[dict[str, Any]]:
    """Run Cypher, or a shipped query: counts, nearest or senses."""
    return graph.query(cypher, **dict(map(_parameter, param)))


def _parameter(given: str) -> tuple[str, Any]:
    name, equals, value = given.partition("=")
    if not equals:
        raise click.UsageError(f'--param takes NAME=VALUE, not "{given}".')
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value
