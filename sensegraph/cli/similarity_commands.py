"""The commands that compare entities, and find them by their vectors."""

import re
from collections.abc import Iterator
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.cli import similarity_formatters as formatters
from sensegraph.cli.app import command
from sensegraph.cli.options import k_option, space_option
from sensegraph.embeddings import registry
from sensegraph.results import NearestOfLine, Neighbour, SimilarEdges, Similarity
from sensegraph.similarity import knn_graph

any_space_option = space_option(registry.searchable_spaces())
infer_option = click.option(
    "--no-infer", "infer", flag_value=False, default=True, help="Fail for an entity that has no vector."
)


@command(formatters.neighbours, '"Alan Turing" -k 5 --space text')
@click.argument("name", nargs=-1)
@k_option
@any_space_option
@click.option("--minus", multiple=True, metavar="NAME", help="Subtract this name's vector. Repeat for more.")
@click.option("--vector", metavar="NUMBERS", help="Search from this vector: numbers with commas between.")
@click.option("--file", metavar="FILE", help="Answer for each name in a file, one to a line.")
@click.option("--having", multiple=True, metavar="RELATION[=ENTITY]", help="List only those with this fact.")
@click.option("--linked-with", multiple=True, metavar="ENTITY", help="List only this entity's neighbours.")
@click.option("--label", multiple=True, metavar="LABEL", help="List only those with this label of yours.")
@infer_option
@click.option("--cypher", is_flag=True, help="Print the query, ready for Browser, instead of running it.")
def nearest(
    graph: Graph, name: tuple[str, ...], k: int, space: str, cypher: bool, **others: Any
) -> list[Neighbour] | Iterator[NearestOfLine] | str:
    """List the entities nearest one, given by title, redirect, name, mid or id, or nearest several."""
    if cypher:
        if len(name) != 1 or not others.pop("infer") or any(others.values()):
            raise click.UsageError("--cypher takes one name, and no other options but -k and --space.")
        return graph.nearest_cypher(name[0], k, space)
    if others["vector"] is not None:
        others["vector"] = re.findall(r"[^\s,\[\]]+", others["vector"])
    return graph.nearest(name, k, space, **others)


@command(formatters.neighbours, "Microsoft -k 5")
@click.argument("name")
@k_option
def related(graph: Graph, name: str, k: int) -> list[Neighbour]:
    """List the entities to show beside one: near it, well attested, and each only once."""
    return graph.related(name, k)


@command(formatters.found, '"open source relational database"')
@click.argument("text")
@k_option
def search(graph: Graph, text: str, k: int) -> list[Neighbour]:
    """Find the entities that a text describes."""
    return graph.search(text, k)


@command(formatters.similarity, "Microsoft IBM")
@click.argument("a")
@click.argument("b")
@any_space_option
@infer_option
def similarity(graph: Graph, a: str, b: str, space: str, infer: bool) -> Similarity:
    """Say how near two entities are, and what they share."""
    return graph.similarity(a, b, space, infer=infer)


@command(formatters.vectors, "Microsoft IBM --json")
@click.argument("names", nargs=-1, required=True)
@any_space_option
@infer_option
def vectors(graph: Graph, names: tuple[str, ...], space: str, infer: bool) -> list[dict[str, Any]]:
    """Print the vectors of some entities."""
    return [
        vars(term.entity) | {"inferred": term.inferred, "vector": term.vector.tolist()}
        for term in graph._terms(list(names), space, infer)
    ]


@command(formatters.similar_edges, "-k 10 --space text", job=True)
@click.option(
    "-k",
    type=click.IntRange(1, knn_graph.MAX_K),
    default=10,
    show_default=True,
    help="Edges for each entity.",
)
@space_option(registry.entity_spaces())
@click.option("--drop", is_flag=True, help="Delete the edges of this space, and stop keeping them.")
def similar(graph: Graph, k: int, space: str, drop: bool) -> SimilarEdges:
    """Write SIMILAR_TO edges from each entity to its nearest, and keep them up to date from now on."""
    return graph.similar(k, space, drop=drop)
