"""Lays values out in columns for a terminal."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sensegraph.core.json_values import plain

CELL_WIDTH = 100
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def table(rows: Sequence[Mapping[str, Any]]) -> str:
    """Formats rows that have the same keys as a table with a header. Numbers are aligned to the right."""
    if not rows:
        return "(no rows)"
    cells = [list(map(cell, rows[0])), *([cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    align = [str.rjust if type(value) in (int, float) else str.ljust for value in rows[0].values()]
    lines = (
        "  ".join(pad(text, width) for pad, text, width in zip(align, row, widths, strict=True))
        for row in cells
    )
    return "\n".join(line.rstrip() for line in lines)


def pairs(values: Mapping[str, Any]) -> str:
    """Formats each name and its value on a line, leaving out the values that are None."""
    width = max(map(len, values))
    return "\n".join(
        f"{name:{width}}  {value if isinstance(value, str) else cell(value)}"
        for name, value in values.items()
        if value is not None
    )


def cell(value: Any) -> str:
    """Formats a value on one line. A float is rounded, and text is cut to `CELL_WIDTH` characters."""
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.001 or value == 0 else f"{value:.1e}"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    text = printable("" if value is None else str(plain(value)))
    return text if len(text) <= CELL_WIDTH else text[: CELL_WIDTH - 1] + "…"


def printable(text: str) -> str:
    """Replaces control characters by spaces, so that stored text cannot act on the terminal."""
    return _CONTROL.sub(" ", text)
