"""Runs a user's Cypher, or a shipped query by its name."""

import re
from typing import Any

from neo4j.graph import Path

from sensegraph import cypher
from sensegraph.errors import UsageError
from sensegraph.graph.database import Database
from sensegraph.text.arrows import arrow, path_line


def query(database: Database, text: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the rows of a query. A shipped query takes missing parameters from its `:param` line."""
    name = text.strip()
    with database.session() as session:
        if name in cypher.shipped():
            defaults = session.result(cypher.defaults_query(name), {}).value()[0]
            if unknown := sorted(parameters.keys() - defaults.keys()):
                takes = ", ".join(sorted(defaults)) or "none"
                raise UsageError(f'The query {name} has no parameter "{unknown[0]}". It takes {takes}.')
            text, parameters = cypher.text(name), defaults | parameters
        elif re.fullmatch(r"[\w-]*", name):
            raise UsageError(f'"{name}" is neither Cypher nor one of {", ".join(cypher.shipped())}.')
        try:
            result = session.result(text, parameters)
            if name in cypher.shipped():
                return [{column: _readable(value) for column, value in dict(row).items()} for row in result]
            return result.data()
        except (TypeError, ValueError, OverflowError) as error:
            raise UsageError(f"Neo4j cannot take these parameters: {error}") from error


def _readable(value: Any) -> Any:
    """Turns a path into a line of captions, since its nodes and edges hold vectors. Other values stay."""
    if not isinstance(value, Path):
        return value
    arrows = (
        arrow(edge.get("name") or edge.get("share") or "links to", backward=edge.start_node != node)
        for node, edge in zip(value.nodes, value.relationships, strict=False)
    )
    return path_line([node.get("name") or node.get("text") for node in value.nodes], arrows)
