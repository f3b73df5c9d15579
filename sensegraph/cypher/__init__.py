"""Every query, one to a file. Those in this folder itself are for users, and `query NAME` runs them.

Batched lookups name their index. Its statistics lag behind a load, and the planner would scan for each row.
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
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def shipped() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.cypher"))


def filled(name: str, values: Mapping[str, str | int]) -> str:
    """A shipped query without its opening comments, and with literals in place of its parameters."""
    # Cypher reads \u0022 as a quote before it reads the string, so a backslash is spelt as two of \u005C.
    literals = {
        key: json.dumps(value, ensure_ascii=False).replace("\\\\", "\\u005C" * 2)
        for key, value in values.items()
    }
    return PARAMETER.sub(lambda found: literals[found[1]], re.sub(r"\A(//.*\n)+", "", text(name)))


def example(name: str) -> str:
    """The Cypher map on a query's `:param` line."""
    line = re.search(r"^// :param (.*)$", text(name), re.MULTILINE)
    return line[1] if line else "{}"


def defaults_query(name: str) -> str:
    """Returns a query whose one value is the map of a shipped query's default parameters."""
    return f"RETURN {example(name)}"
