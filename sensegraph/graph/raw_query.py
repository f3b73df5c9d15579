"""Runs a user's Cypher, or a shipped query by its name."""

import re
from contextlib import suppress
from typing import Any

from neo4j.graph import Path, Relationship

from sensegraph import cypher
from sensegraph.captions import arrow, path_line, relation_name
from sensegraph.errors import QueryError, SensegraphError, UsageError
from sensegraph.graph import failures, vector_scan
from sensegraph.graph.database import Database, Statements

_STRING_COMMENT_OR_PARAMETER = re.compile(
    r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|\$`?(\w+)`?|`[^`]*+`?"""
)


def query(database: Database, text: str, parameters: dict[str, Any], read_only: bool) -> list[dict[str, Any]]:
    """Returns the rows of a query. A shipped query takes missing parameters from its `:param` line."""
    name = text.strip()
    if name not in cypher.shipped() and re.fullmatch(r"[\w-]*", name):
        raise UsageError(f'"{name}" is neither Cypher nor one of {", ".join(cypher.shipped())}.')

    def run(session: Statements) -> list[dict[str, Any]]:
        try:
            if name in cypher.shipped():
                return _shipped(session, name, vector_scan.ready_text(database, name), parameters)
            return session.result(text, parameters).data()
        except (TypeError, ValueError, OverflowError) as error:
            if isinstance(error, UsageError):
                raise
            raise UsageError(f"Neo4j cannot take these parameters: {error}") from error

    if read_only or name in cypher.shipped():
        return database.in_session(run, read_only)
    # A user's write may not be safe to repeat, so it is sent once, and only to a server that answers.
    database.rows("schema/ping")
    try:
        with database.session() as session:
            return run(session)
    except SensegraphError as error:
        if not failures.is_passing(error.__cause__):
            raise
        with suppress(QueryError):
            return database.in_session(run, read_only=True)
        raise type(error)(
            "The query was cut off. It writes, so it was not run again: check whether it took effect. "
            f"The cause: {error.__cause__}"
        ) from error


def uses_parameter(text: str, name: str) -> bool:
    """Returns whether a query refers to this parameter, outside its strings and comments."""
    return name in _STRING_COMMENT_OR_PARAMETER.findall(text)


def _shipped(session: Statements, name: str, text: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
    defaults = session.result(cypher.defaults_query(name), {}).value()[0]
    if unknown := sorted(parameters.keys() - defaults.keys()):
        takes = ", ".join(sorted(defaults)) or "none"
        raise UsageError(f'The query {name} has no parameter "{unknown[0]}". It takes {takes}.')
    result = session.result(text, defaults | parameters)
    return [{column: _readable(value) for column, value in dict(row).items()} for row in result]


def _readable(value: Any) -> Any:
    """Turns a path into a line of captions, since its nodes and edges hold vectors. Other values stay."""
    if not isinstance(value, Path):
        return value
    arrows = (
        arrow(_caption(edge), backward=edge.start_node != node)
        for node, edge in zip(value.nodes, value.relationships, strict=False)
    )
    return path_line(
        [node.get("title") or node.get("name") or node.get("text") for node in value.nodes], arrows
    )


def _caption(edge: Relationship) -> str:
    """A lean graph's facts have no name, so a fact's caption is made from its relation."""
    return relation_name(edge["relation"]) if edge.type == "FACT" else edge.get("share") or "links to"
