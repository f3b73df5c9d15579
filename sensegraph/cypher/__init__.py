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
OPENING_COMMENTS = re.compile(r"\A(?://.*\n)*")
VERSION = "CYPHER 5\n"
INDEX_SEARCH = "db.index."
"""The procedures that search a vector or full-text index. Cypher 25 deprecates them for a clause that Neo4j
5.26 lacks. Cypher 5 has them on every server, so `text` asks for that language where they occur.
"""


@cache
def text(name: str) -> str:
    """Returns the text of a query, which is named by its path in this folder, such as "lease/read"."""
    written = (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
    return OPENING_COMMENTS.sub(rf"\g<0>{VERSION}", written) if INDEX_SEARCH in written else written


def shipped() -> list[str]:
    """Returns the names of the queries that are for users."""
    return sorted(path.stem for path in FOLDER.glob("*.cypher"))


def filled(query: str, values: Mapping[str, object]) -> str:
    """Returns a query's text without its opening comments, and with literals in place of its parameters."""
    return PARAMETER.sub(lambda found: literal(values[found[1]]), OPENING_COMMENTS.sub("", query))


def literal(value: object) -> str:
    """Returns a text, a number or a list of them as Cypher writes it."""
    # Cypher reads \u0022 as a quote before it reads the string, so a backslash is spelt as two of \u005C.
    return json.dumps(value, ensure_ascii=False).replace("\\\\", "\\u005C" * 2)


def identifier(name: str) -> str:
    """Returns a label or a property in backticks, for the few places in which Cypher takes no parameter."""
    return "`" + name.replace("`", "``").replace("\\", "\\u005C") + "`"


def example(name: str) -> str:
    """Returns the Cypher map on a query's `:param` line, or an empty map if it has no such line."""
    line = re.search(r"^// :param (.*)$", text(name), re.MULTILINE)
    return line[1] if line else "{}"


def defaults_query(name: str) -> str:
    """Returns a query whose one value is the map of a shipped query's default parameters."""
    return f"RETURN {example(name)}"
