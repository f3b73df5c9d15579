"""Reads a table whose columns the user names, from CSV, TSV, JSON, Parquet or rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from sensegraph.errors import InputError
from sensegraph.loaders import json_array, json_lines, rows
from sensegraph.loaders.files import COMMENTS, Block, InputFile
from sensegraph.loaders.outcomes import Input
from sensegraph.loaders.rows import InputRows
from sensegraph.loaders.tables import delimited, headers, layout
from sensegraph.loaders.tables.layout import SAMPLE_ROWS, SEPARATORS

Names = tuple[str, ...]
NAMES_SHOWN = 30
_OBJECT = re.compile(r'\s*\{\s*"[^"]')


class NamedRow(NamedTuple):
    """A row's number, the names of its columns, and a value for each of them."""

    number: int
    names: Names
    values: Sequence[Any]

    def get(self, *wanted: str) -> Any:
        """Returns the value in the first of these columns that the row has, or else None."""
        at = position(self.names, *wanted)
        return None if at is None else self.values[at]


@lru_cache(1 << 10)
def position(names: Names, *wanted: str) -> int | None:
    """Returns the place of the first wanted column. Case, spaces, dashes and underscores do not count."""
    normal = list(map(headers.normal, names))
    for name in wanted:
        if name in names:
            return names.index(name)
        if headers.normal(name) and headers.normal(name) in normal:
            return normal.index(headers.normal(name))
    return None


def read(file: InputFile | InputRows, required: Names, flag: str) -> Iterator[NamedRow]:
    """Yields the rows of a table that has one of the `required` columns.

    Raises InputError if the table has none of them. The error says that `flag` names the column.
    """

    def lacking(names: Sequence[str]) -> InputError:
        return InputError(f"{no_column(file, required[0], names)} Name the column with {flag}.")

    if isinstance(file, InputRows) or file.is_parquet:
        found = _of_values(file)
    elif is_json(file):
        found = _of_json(file)
    else:
        found = _of_text(file, required, lacking)
    for first in found:
        if position(first.names, *required) is None:
            raise lacking(first.names)
        yield from chain([first], found)


def is_json(file: InputFile) -> bool:
    """Returns whether the file holds objects. A heading above the first is then only a bad line."""
    first = islice(Block(1, file.sample).lines(), 3)
    return json_array.is_array(file) or any(_OBJECT.match(line) for _, line in first)


def has_header(file: InputFile | InputRows) -> bool:
    """Returns whether all rows have the same columns. Objects and dicts may each have their own."""
    return isinstance(file, InputFile) and (file.is_parquet or not is_json(file))


def listed(names: Sequence[str]) -> str:
    return layout.listed(names, NAMES_SHOWN)


def no_column(file: Input, wanted: str, names: Sequence[str]) -> str:
    """Returns the message for a table with these columns, which lacks one that the user has named."""
    return f'{file.path} has no column "{wanted}". It has {listed(names)}.'


def _of_values(file: InputFile | InputRows) -> Iterator[NamedRow]:
    """Rows without names take them from the first, as `csv.reader` gives it."""
    header = None
    for number, (names, values) in rows.numbered(file, lambda _: True):
        if names is not None:
            yield NamedRow(number, names, values)
        elif header is None:
            header = tuple(str(each).strip() for each in values)
        elif len(values) == len(header):
            yield NamedRow(number, header, values)
        else:
            file.reject(number, f"expected {len(header)} columns ({listed(header)}), found {len(values)}")


def _of_json(file: InputFile) -> Iterator[NamedRow]:
    items = json_array.read_items(file) if json_array.is_array(file) else _json_lines(file)
    for number, item in items:
        if isinstance(item, dict):
            yield NamedRow(number, tuple(item), list(item.values()))
        else:
            file.reject(number, "expected a JSON object")


def _json_lines(file: InputFile) -> Iterator[tuple[int, Any]]:
    for number, line in file.lines():
        try:
            yield number, json_lines.decoded(line)
        except ValueError as error:
            file.reject(number, str(error))


def _of_text(
    file: InputFile, required: Names, lacking: Callable[[Sequence[str]], InputError]
) -> Iterator[NamedRow]:
    blocks = file.blocks()
    start = next(blocks, Block(1, ""))
    sample = [
        (number, separator, tuple(cells))
        for separator in f"\t{SEPARATORS}"
        for number, cells, _, _ in islice(delimited.rows(start, separator), SAMPLE_ROWS)
    ]
    if not sample:
        return
    # The header is the first row that names the column. A title above it may be that name alone.
    named = [each for each in sample if position(each[2], *required) is not None]
    header_line, separator, header = min(
        named or sample, key=lambda each: (len(each[2]) < 2, each[0], -len(each[2]))
    )
    if not named:
        raise lacking(header)
    normal = list(map(headers.normal, header))
    for chunk in delimited.chunks(chain([start], blocks), separator):
        split = delimited.rows(chunk, separator) if isinstance(chunk, Block) else chunk
        for number, cells, line, fault in split:
            if number == header_line:
                continue
            if delimited.is_remark(line) and len(cells) != len(header):
                file.left_out[COMMENTS] += 1
            elif number < header_line:
                file.left_out["lines above the header"] += 1
            elif fault or len(cells) > len(header):
                found = f"expected {len(header)} columns ({listed(header)}), found {len(cells)}"
                file.reject(number, fault or found)
            elif headers.normal(cells[0][:200]) == normal[0] and list(map(headers.normal, cells)) == normal:
                file.left_out["repeated headers"] += 1
            else:
                yield NamedRow(number, header, [*cells, *[""] * (len(header) - len(cells))])
