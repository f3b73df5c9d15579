"""Reads a comparison's Markdown back."""

import re


def read_tables(path):
    """By title, row and column."""
    tables = {}
    for title, lines in re.findall(r"^## (.*)\n\n((?:\|.*\n)+)", path.read_text(), re.M):
        (_, *columns), _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in lines.splitlines()
        )
        tables[title] = {name: dict(zip(columns, map(_value, cells), strict=True)) for name, *cells in rows}
    return tables


def _value(cell):
    return float(cell) if re.fullmatch(r"[\d.]+", cell) else cell
