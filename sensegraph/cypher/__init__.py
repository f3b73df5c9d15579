"""Holds every Cypher query, one to a file.

The *shipped* queries, directly in this folder, are for users, and `sensegraph query NAME` runs them. Those in
the subfolders are internal.

Batched lookups name their index with `USING INDEX`. An index's statistics lag behind a load, and without the
hint the planner would scan all nodes for each row.
"""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
PARAMETER = re.compile(r"\$(\w+)")


@cache
def text(name: str) -> str:
    """Returns the text of a query, which is named by its path in this folder, such as "lease/read"."""
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def shipped() -> list[str]:
    """Returns the names of the queries that are for users."""
    return sorted(path.stem for path in FOLDER.glob("*.cypher"))


def filled(name: str, values: Mapping[str, str | int]) -> str:
    """Returns a shipped query without its opening comments, and with literals in place of its parameters."""
    # Cypher reads \u0022 as a quote before it reads the string, so a backslash is spelt as two of \u005C.
    literals = {
        key: json.dumps(value, ensure_ascii=False).replace("\\\\", "\\u005C" * 2)
        for key, value in values.items()
    }
    return PARAMETER.sub(lambda found: literals[found[1]], re.sub(r"\A(//.*\n)+", "", text(name)))


def example(name: str) -> str:
    """Returns the Cypher map on a query's `:param` line, or an empty map if it has no such line."""
    line = re.search(r"^// :param (.*)$", text(name), re.MULTILINE)
    return line[1] if line else "{}"


def defaults_query(name: str) -> str:
    """Returns a query whose one value is the map of a shipped query's default parameters."""
    return f"RETURN {example(name)}"
