"""Reads the file of `predict --file`: each line has some of a head, a relation and a tail."""

from collections.abc import Sequence

from sensegraph.errors import InputError
from sensegraph.loaders import title_list
from sensegraph.loaders.files import Block, InputFile
from sensegraph.loaders.tables import delimited, headers

Cells = tuple[str | None, str | None, str | None]
ASKED = ("", "?")
LINES_ABOVE_A_HEADER = 3


def read_questions(file: InputFile) -> list[tuple[int, Cells]]:
    """Returns each line's number, and its head, relation and tail. One that is empty or `?` is None."""
    if file.is_parquet or file.beginning().startswith(("{", "[", "<")):
        raise InputError(f"{file.path} is not a table of text. Save the questions as TSV or CSV.")
    block = Block(1, "".join(each.text for each in file.blocks()))
    lines = [line for _, line in block.lines()]
    rows = []
    for number, cells, line, fault in delimited.rows(block, _separator(lines)):
        if fault:
            file.reject(number, fault)
        elif not line.lstrip().startswith("#"):
            rows.append((number, cells))
    columns: Sequence[int | None] = range(3)
    for at, (_, cells) in enumerate(rows[: LINES_ABOVE_A_HEADER + 1]):
        if (named := _columns(cells)) and all(len(above) == 1 for _, above in rows[:at]):
            if at:
                file.doubt(rows[at][0], "This line was taken as the header, so those above it were left out.")
            columns, rows = named, rows[at + 1 :]
            break
    else:
        for number, cells in rows:
            if len(cells) > 3:
                file.reject(number, f"expected at most 3 columns (head, relation, tail), found {len(cells)}")

    def cell(cells: list[str], at: int | None) -> str | None:
        return None if at is None or at >= len(cells) or cells[at] in ASKED else cells[at]

    head, relation, tail = columns
    return [(number, (cell(row, head), cell(row, relation), cell(row, tail))) for number, row in rows]


def _separator(lines: list[str]) -> str:
    """Names hold commas and semicolons, so those separate only if a header or every line has them."""
    for mark in () if any("\t" in line for line in lines) else ";,|":
        starts = (
            line.replace('"', "").split(mark) for line in lines[: LINES_ABOVE_A_HEADER + 1] if mark in line
        )
        if all(mark in line for line in lines) or any(map(_columns, starts)):
            return mark
    return "\t"


def _columns(cells: list[str]) -> list[int | None] | None:
    """Returns where a header has the head, the relation and the tail, or None if the row is no header."""
    found = headers.some_named("triples", cells)
    if found[0] is None and cells and cells[0].strip().lower() in title_list.NAME_HEADINGS:
        found[0] = 0
    named = sum(each is not None for each in found)
    # One cell that is a column's name, beside others, may well be data, such as the relation "type".
    return found if named >= min(len(cells), 2) and found[::2] != [None, None] else None
