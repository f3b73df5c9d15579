"""Every query, one to a file. Those in this folder itself are for users, and `query NAME` runs them.

Batched lookups name their index. Its statistics lag behind a load, and the planner would scan for each row.
"""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
PARAMETER = re.compile(r"\$(\w+)")


@cache
def text(name: str) -> str:
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def shipped() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.cypher"))


def example(name: str) -> str:
    """The Cypher map on a query's `:param` line."""
    line = re.search(r"^// :param (.*)$", text(name), re.MULTILINE)
    return line[1] if line else "{}"
