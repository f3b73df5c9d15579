"""Runs a user's Cypher, or a shipped query by its name."""

import re
from typing import Any

from sensegraph import cypher
from sensegraph.errors import UsageError
from sensegraph.graph.database import Database


def query(database: Database, text: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
    """A shipped query takes the values of its `:param` line for those left out."""
    name = text.strip()
    with database.session() as session:
        if name in cypher.shipped():
            defaults = session.result(f"RETURN {cypher.example(name)}", {}).value()[0]
            if unknown := sorted(parameters.keys() - defaults.keys()):
                takes = ", ".join(sorted(defaults)) or "none"
                raise UsageError(f'The query {name} has no parameter "{unknown[0]}". It takes {takes}.')
            text, parameters = cypher.text(name), defaults | parameters
        elif re.fullmatch(r"[\w-]*", name):
            raise UsageError(f'"{name}" is neither Cypher nor one of {", ".join(cypher.shipped())}.')
        try:
            return session.result(text, parameters).data()
        except (TypeError, ValueError, OverflowError) as error:
            raise UsageError(f"Neo4j cannot take these parameters: {error}") from error
