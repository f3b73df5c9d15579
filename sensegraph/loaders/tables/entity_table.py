"""Reads a table that has a row for each thing and a column for each relation, for `load table`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sensegraph.core import keys
from sensegraph.core.records import Label, Name, Record, Triple
from sensegraph.errors import InputError
from sensegraph.loaders import rows
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.record_input import RecordInput
from sensegraph.loaders.rows import InputRows
from sensegraph.loaders.tables import headers, named_columns
from sensegraph.loaders.tables.named_columns import NamedRow, Names, position

NAME_COLUMNS = ("name", "title")
"""The columns that hold the names, unless the user chooses one."""
MISSING = frozenset(("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N"))
"""What spreadsheets, R and databases write for a missing value."""
TOTALS = frozenset(("total", "totals", "subtotal", "grand total", "sum"))
LAYOUTS_KEPT = 1000
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


@dataclass(frozen=True)
class TableOptions:
    """The options of `load table`. `Graph.load` describes them."""

    key: str
    name: str | None = None
    columns: Sequence[str] = ()
    labels: Sequence[str] = ()
    prefix: bool = False


class _Column(NamedTuple):
    place: int
    relation: str
    prefix: str
    """What stands before each value in the id that it is taken for."""


class _Layout(NamedTuple):
    key: int | None
    name: int | None
    columns: list[_Column]


class EntityTable(RecordInput):
    """Makes a fact of each cell: from the row's key, by the column's name, to the cell's value."""

    types = (Triple, Name, Label)

    def __init__(self, file: InputFile | InputRows, options: TableOptions) -> None:
        super().__init__(None)
        self.path, self.is_rows = file.path, file.is_rows
        self._file, self._options = file, options
        self._prefix = f"{options.labels[0]}:" if options.prefix else ""
        self._layouts: dict[Names, _Layout] = {}
        self._unseen = [*options.columns, *filter(None, [options.name])]
        """The columns that the user named and that no row has had so far."""
        self._has_numbered_rows = False
        self._with_numbers: set[str] = set()

    def records(self) -> Iterator[Record]:
        self.follow(file := self._file)
        for row in named_columns.read(file, (self._options.key,), "--key"):
            self.position, self.unit = file.position, file.unit
            try:
                yield from self._of_row(row)
            except ValueError as error:
                file.reject(row.number, str(error))
        if self._unseen and self._layouts:
            self.warnings.append(f'No row of {self.path} has a value for "{self._unseen[0]}".')
        if self._has_numbered_rows and self._with_numbers:
            self.warnings.append(
                f"In {self.path}, the keys are numbers, and so are values of "
                f"{named_columns.listed(sorted(self._with_numbers))}. A value such as 3 is the same entity "
                "as the row with the key 3. To keep them apart, pass --labels LABEL --prefix --replace."
            )

    def _of_row(self, row: NamedRow) -> list[Record]:
        layout = self._layouts.get(row.names) or self._new_layout(row.names)
        if all(_is_empty(value) for value in row.values):
            return []
        key = _text(None if layout.key is None else row.values[layout.key], "key")
        id = keys.identifier(self._prefix + keys.checked(key, "key"))
        if key.lower().rstrip(":") in TOTALS:
            self._file.doubt(row.number, f'The row "{key}" was loaded as a thing, and may be a row of sums.')
        self._has_numbered_rows |= id.isdecimal()
        records: list[Record] = [Label(id, label) for label in self._options.labels]
        given = None if layout.name is None else row.values[layout.name]
        if not _is_empty(given) or self._prefix:
            records.append(Name(id, keys.name(key if _is_empty(given) else _text(given, "name"))))
        for column in layout.columns:
            cell = rows.plain(row.values[column.place])
            for value in cell if isinstance(cell, list) else [cell]:
                if (tail := self._tail(value, column)) is not None:
                    records.append(Triple(id, column.relation, tail))
        if not records:
            self.left_out["rows that hold only a key"] += 1
        return records

    def _tail(self, value: Any, column: _Column) -> str | None:
        """Returns the key of the entity that a cell names, or None if it names none."""
        if isinstance(value, list | dict):
            self.left_out["nested values"] += 1
        elif _is_empty(value):
            self.left_out["empty cells"] += 1
        elif (text := _text(value, column.relation)) in MISSING:
            self.left_out[f'cells that read "{text}", which stands for a missing value'] += 1
        elif len(text := column.prefix + text) > keys.MAX_LENGTH:
            self.left_out[f"cells of over {keys.MAX_LENGTH:,} characters"] += 1
        else:
            if text.isdecimal():
                self._with_numbers.add(column.relation)
            return keys.key(text)
        return None

    def _new_layout(self, names: Names) -> _Layout:
        options = self._options
        key = position(names, options.key)
        name = position(names, *([options.name] if options.name else NAME_COLUMNS))
        chosen = {written: _chosen(names, written) for written in options.columns}
        self._unseen = [each for each in self._unseen if _chosen(names, each) is None]
        if self._unseen and named_columns.has_header(self._file):
            raise InputError(named_columns.no_column(self, self._unseen[0], names))
        places = [each for each in chosen.values() if each]
        if not chosen:
            places = [(at, "") for at, each in enumerate(names) if at not in (key, name) and _is_data(each)]
        columns = [_Column(at, _relation(names[at]), prefix) for at, prefix in places]
        if len(self._layouts) == LAYOUTS_KEPT:  # Each object may have fields of its own.
            self._layouts.clear()
        self._layouts[names] = layout = _Layout(key, name, columns)
        return layout


def _chosen(names: Names, written: str) -> tuple[int, str] | None:
    """Returns the place and the prefix of `COLUMN` or `COLUMN=LABEL`, or None if there is no such column."""
    if (at := position(names, written)) is not None:
        return at, ""
    column, _, label = written.rpartition("=")
    at = position(names, column.strip())
    return None if at is None or not label.strip() else (at, f"{label.strip()}:")


def _is_data(name: str) -> bool:
    """Returns False for a column without a name, and for the row numbers that pandas writes."""
    return not headers.is_index(name)


def _relation(name: str) -> str:
    return keys.relation(" ".join(name.lower().split()))


def _is_empty(value: Any) -> bool:
    value = rows.plain(value)
    return value is None or (isinstance(value, str) and not value.strip())


def _text(value: Any, what: str) -> str:
    """Returns a cell as one line. pandas writes 7 as 7.0 in a column that has gaps, and 7 is meant."""
    text = " ".join(rows.cell(value, what).split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text
