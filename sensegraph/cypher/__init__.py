"""Every query, one to a file. Those in this folder itself are for users, and `query NAME` runs them."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def text(name: str) -> str:
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def shipped() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.cypher"))
