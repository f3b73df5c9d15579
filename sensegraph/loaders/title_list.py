"""Reads a list with a title or a name on each line. Titles may also come from a file of the articles."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice

from sensegraph.core import keys
from sensegraph.loaders import dispatch, json_array, mediawiki_xml
from sensegraph.loaders.files import COMMENTS, InputFile
from sensegraph.loaders.json_lines import field
from sensegraph.loaders.objects import Objects
from sensegraph.loaders.tables import delimited

HEADINGS = ("title", "titles")
NAME_HEADINGS = (*HEADINGS, "name", "names", "entity", "entities", "id", "ids", "mid", "mids")


def read_titles(file: InputFile) -> Iterator[str]:
    if file.is_parquet:
        return Objects(("title",), '"title"', lambda row: _normal(field(row, "title", str))).read(file)
    beginning = file.beginning()
    if mediawiki_xml.is_xml(beginning) or beginning.startswith("{") or json_array.is_array(file):
        return (page[0] for page in dispatch.read("wikipedia", file))
    return file.parsed(_below_header(file, HEADINGS), _title)


def read_names(file: InputFile) -> list[tuple[int, str]]:
    """Returns each name in a list of entities, as it is written, with the number of its line."""
    names: list[tuple[int, str]] = []
    for number, line in _below_header(file, NAME_HEADINGS):
        if "\t" in (cell := _cell(line)) or (not names and _is_header_of_columns(cell)):
            file.reject(number, "expected one name, found several columns")
        elif cell.strip():
            names.append((number, cell.strip()))
    return names


def _is_header_of_columns(line: str) -> bool:
    """Names hold commas and semicolons, so only a header can show that those separate columns."""
    cells = [cell.strip(' "').lower() for cell in re.split("[,;]", line)]
    return len(cells) > 1 and any(cell in NAME_HEADINGS for cell in cells)


def _below_header(file: InputFile, headings: Collection[str]) -> Iterator[tuple[int, str]]:
    lines = list(islice(rest := _lines(file), 3))
    # Lines above a header are the spreadsheet's own heading. Further down, "Title" names an article.
    header = next((at for at, (_, line) in enumerate(lines) if _cell(line).lower() in headings), -1)
    if header > 0:
        file.doubt(lines[header][0], "This line was taken as the header, so those above it were left out.")
    return chain(lines[header + 1 :], rest)


def _lines(file: InputFile) -> Iterator[tuple[int, str]]:
    for number, line in file.lines(comments=False):
        if not line.lstrip().startswith("#"):
            yield number, line
            continue
        file.left_out[COMMENTS] += 1
        if line.strip("# \t") and not delimited.is_remark(line):
            file.doubt(number, "A line that starts with # was taken as a comment, since no title can.")


def _cell(line: str) -> str:
    """Returns a line's one cell, unquoted and without the separators that a spreadsheet leaves at the end.

    Commas and semicolons inside the line do not separate columns, since titles hold them.
    """
    cell = line.strip().rstrip(",;\t")
    quoted = delimited.QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _title(line: str) -> str | None:
    if "\t" in (cell := _cell(line)):
        raise ValueError("expected one title, found several columns")
    return _normal(cell) if cell else None


def _normal(written: str) -> str:
    return keys.title(written.removeprefix(keys.TITLE_PREFIX))
