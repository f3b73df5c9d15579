"""Reads objects with named fields, such as articles, from JSON Lines, a JSON array, Parquet or rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from sensegraph.loaders import json_array, json_lines, rows
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.rows import InputRows, Row

T = TypeVar("T")


@dataclass(frozen=True)
class Objects(Generic[T]):
    """The fields of one kind of object, and how they become a record."""

    names: tuple[str, ...]
    """The fields that are used, in the order in which a tuple gives them."""
    expected: str
    """The required fields, as an error names them."""
    record: Callable[[dict[str, Any]], T]
    """Makes the record from fields whose names are in lower case, and raises ValueError for bad ones."""

    def read(self, file: InputFile | InputRows, on_all_cores: bool = False) -> Iterator[T]:
        """Yields the record of each object. `on_all_cores` applies to JSON Lines."""
        if isinstance(file, InputRows) or file.is_parquet:
            return file.parsed(rows.numbered(file, lambda name: name.lower() in self.names), self._from_row)
        if json_array.is_array(file):
            items = enumerate(json_array.read_items(file), 1)
            return file.parsed(((line, (place, item)) for place, (line, item) in items), self._from_item)
        if on_all_cores:
            return file.parse_blocks(partial(_listed, self._from_line), file.blocks())
        return file.parsed(file.lines(), self._from_line)

    def _from_line(self, line: str) -> T:
        return self.record(json_lines.parse(line, self.expected))

    def _from_item(self, numbered: tuple[int, Any]) -> T:
        try:
            return self.record(json_lines.fields_of(numbered[1], self.expected))
        except ValueError as error:  # A whole array may be on one line.
            raise ValueError(f"in item {numbered[0]}, {error}") from error

    def _from_row(self, row: Row) -> T:
        names, values = row
        if names is None and len(values) > len(self.names):
            raise ValueError(f"expected {self.expected}, found {len(values)} values")
        named = zip(map(str.lower, names or self.names), values, strict=False)
        fields = {name: rows.plain(value) for name, value in named if name in self.names}
        if isinstance(fields.get("title"), int | float):
            fields["title"] = rows.cell(fields["title"], "title")
        return self.record({name: value for name, value in fields.items() if value is not None})


def _listed(parse: Callable[[str], T], line: str) -> Iterable[T]:
    return [parse(line)]
