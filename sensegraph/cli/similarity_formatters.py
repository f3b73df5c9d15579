"""Formats the results of the commands that compare entities, as text for a terminal."""

from collections.abc import Sequence
from typing import Any

from sensegraph.captions import BACKWARD, relation_name
from sensegraph.cli.tables import cell, pairs, printable, table
from sensegraph.results import NearestOfLine, Neighbour, SimilarEdges, Similarity


def neighbours(result: Sequence[Neighbour] | NearestOfLine | str) -> str:
    """Formats the result of `nearest`, which with `--cypher` is the text of a query."""
    if isinstance(result, str):
        return result.rstrip()
    if isinstance(result, NearestOfLine):
        heading = f"line {result.line} {result.query}"
        heading += f": {result.entity.label} ({result.entity.id})" if result.entity else ""
        remarks = result.error.splitlines() if result.error else result.warnings
        listed = [] if result.error else [neighbours(result.neighbours)]
        return "\n".join([*map(printable, [heading, *remarks]), *listed, ""])
    return table([{"score": each.score, "entity": each.label, "id": each.id} for each in result])


def found(result: list[Neighbour]) -> str:
    return neighbours(result) if result else "Nothing was found: the graph knows none of these words."


def similarity(result: Similarity) -> str:
    summary = {"score": result.score, "space": result.space, "linked": "yes" if result.linked else "no"}
    rows = [
        {"both have": each.label, "as": list(dict.fromkeys(map(_role, each.relations))) or "a neighbour"}
        for each in result.shared
    ]
    lines = pairs(summary | {"shared neighbours": result.shared_count})
    return f"{lines}\n\n{table(rows)}" if rows else lines


def vectors(rows: list[dict[str, Any]]) -> str:
    """Gives each entity a line with its id, a tab and its values, as `nearest --vector` takes them."""
    return "\n".join(f"{printable(row['id'])}\t{','.join(f'{v:.9g}' for v in row['vector'])}" for row in rows)


def similar_edges(result: SimilarEdges) -> str:
    if not result.k:
        return f"The graph holds no SIMILAR_TO edges of the {result.space} space."
    return (
        f"{result.edges:,} SIMILAR_TO edges lead from {result.entities:,} entities "
        f"in the {result.space} space. They follow each train, refresh and rollback."
    )


def _role(relation: str) -> str:
    name = cell(relation_name(relation.removeprefix(BACKWARD)))
    return f"{name} of" if relation.startswith(BACKWARD) else name
