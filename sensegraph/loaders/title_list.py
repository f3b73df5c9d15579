"""Reads the titles of articles, from a list with one on each line or from a file of the articles."""

from collections.abc import Iterator
from itertools import chain, islice

from sensegraph.core import keys
from sensegraph.loaders import dispatch, mediawiki_xml, tables
from sensegraph.loaders.files import InputFile

HEADINGS = ("title", "titles")


def read_titles(file: InputFile) -> Iterator[str]:
    beginning = file.beginning()
    if mediawiki_xml.is_xml(beginning) or beginning.startswith("{"):
        return (page[0] for page in dispatch.read("wikipedia", file))
    lines = list(islice(rest := file.lines(), 3))
    # Lines above a header are the spreadsheet's own heading. Further down, "Title" names an article.
    header = next((at for at, (_, line) in enumerate(lines) if _cell(line).lower() in HEADINGS), -1)
    return file.parsed(chain(lines[header + 1 :], rest), _title)


def _cell(line: str) -> str:
    """Returns a line's one cell, unquoted and without the separators that a spreadsheet leaves at the end.

    Commas and semicolons inside the line do not separate columns, since titles hold them.
    """
    cell = line.strip().rstrip(",;\t")
    quoted = tables.QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _title(line: str) -> str | None:
    if "\t" in (cell := _cell(line)):
        raise ValueError("expected one title, found several columns")
    return keys.title(cell.removeprefix(keys.TITLE_PREFIX)) if cell else None
