"""Reads rows that hold values instead of text: those of a DataFrame, of any iterable, or of Parquet."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import Any

from sensegraph.errors import UsageError
from sensegraph.loaders import parquet
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.outcomes import BadLineError, Input
from sensegraph.loaders.parquet import Names
from sensegraph.loaders.record_input import NamedOrigin

SOURCE = "python"
"""The source of rows that are loaded without one."""

Row = tuple[Names | None, Sequence[Any]]
"""The names of a row's columns, if it has any, and its values."""


class InputRows(Input):
    """The rows that a program passes to `load`. They are read once, as they are needed."""

    unit, is_rows = "row", True

    def __init__(
        self, items: Iterable[Any], shown: str, on_bad_line: Callable[[BadLineError], None] | None = None
    ) -> None:
        """Each item is a row or a whole DataFrame. `shown` is the name that messages use for them all."""
        super().__init__(on_bad_line)
        self.path, self.items = NamedOrigin(shown, SOURCE), items


def inputs(
    given: Iterable[Any], on_bad_line: Callable[[BadLineError], None] | None = None
) -> list[InputFile | InputRows]:
    """Returns the inputs of `load`. Each item is a path, a DataFrame, or an iterable of paths or rows."""
    return [opened(each, on_bad_line) for each in flattened(given, on_bad_line)]


def opened(given: Any, on_bad_line: Callable[[BadLineError], None] | None) -> InputFile | InputRows:
    """Returns the input for one of the items of `flattened`."""
    return given if isinstance(given, InputRows) else InputFile(given, on_bad_line)


def flattened(given: Iterable[Any], on_bad_line: Callable[[BadLineError], None] | None) -> list[Any]:
    """Does what `inputs` does, but leaves paths as they are."""
    found: list[Any] = []
    for each in given:
        if _is_path(each):
            found.append(each)
        elif _is_frame(each):
            found.append(InputRows([each], "The DataFrame", on_bad_line))
        elif isinstance(each, Mapping | bytes | io.IOBase) or not isinstance(each, Iterable):
            raise UsageError(f"`load` takes paths, a DataFrame or an iterable of rows, not {_type(each)}.")
        elif first := list(islice(rest := iter(each), 1)):
            if not _is_path(first[0]):
                found.append(InputRows(chain(first, rest), "The iterable", on_bad_line))
            elif all(map(_is_path, paths := [*first, *rest])):
                found += paths
            else:
                raise UsageError("A list holds both paths and other things. Pass paths and rows separately.")
    if found.count("-") > 1:
        raise UsageError("Standard input can be read only once.")
    return found


def numbered(file: InputFile | InputRows, is_wanted: Callable[[str], bool]) -> Iterator[tuple[int, Row]]:
    """Yields each row with its number, from 1. The values of columns that are not wanted may be None."""
    if isinstance(file, InputFile):
        yield from enumerate(parquet.read_rows(file, is_wanted), 1)
        return
    for number, (names, values) in enumerate(
        (row for item in file.items for row in _rows(item, is_wanted)), 1
    ):
        if not isinstance(values, Sequence) or isinstance(values, str | bytes):
            file.reject(number, f"expected a tuple, a list or a dict, found {_type(values)}")
        elif values:  # `csv.reader` gives an empty row for a blank line.
            yield number, (names, values)


def plain(value: Any) -> Any:
    """Returns a value as JSON would hold it: with lists for tuples and arrays, and None for NaN and NA."""
    if type(value) is str or type(value) is int:
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(each) for each in value]
    if isinstance(value, Mapping):
        return {str(name): plain(each) for name, each in value.items()}
    if isinstance(value, bytes):  # Some writers of Parquet do not mark their strings as text.
        return value.decode(errors="surrogateescape")
    # pandas' NA cannot be compared, even with itself.
    return None if type(value).__name__ == "NAType" or value != value else value


def cell(value: Any, what: str) -> str:
    """Returns a value as the text of a table's cell. `what` names it in the ValueError of a bad one."""
    if type(value := plain(value)) is str:
        return value.strip()
    if value is None:
        raise ValueError(f"the {what} is missing")
    if isinstance(value, list | dict):
        raise ValueError(f"the {what} must be text or a number, and is {_type(value)}")
    # pandas turns a column of integers into floats as soon as one is missing.
    if isinstance(value, float) and value.is_integer():
        if abs(value) >= 2**53:
            raise ValueError(f"the {what} {value} is a float that has lost digits; keep the column as text")
        value = int(value)
    return str(value)


def _rows(item: Any, is_wanted: Callable[[str], bool]) -> Iterable[tuple[Names | None, Any]]:
    if type(item) is tuple or type(item) is list:
        return [(None, item)]
    if _is_frame(item):
        if not hasattr(item, "itertuples"):
            return parquet.arrow_rows(item, is_wanted)
        # A named index is data, as after `set_index("mid")`.
        if any(name is not None and name not in item.columns for name in item.index.names):
            item = item.reset_index(allow_duplicates=True)
        return zip(repeat(tuple(map(str, item.columns))), item.itertuples(index=False, name=None))
    if hasattr(item, "keys"):
        names = list(item.keys())
        return [(tuple(map(str, names)), [item[name] for name in names])]
    if hasattr(item, "_fields"):
        return [(tuple(item._fields), tuple(item))]
    return [(None, item.tolist() if hasattr(item, "tolist") else item)]


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _is_frame(given: Any) -> bool:
    kind = type(given)
    return hasattr(kind, "itertuples") or (hasattr(kind, "columns") and hasattr(kind, "__arrow_c_stream__"))


def _type(value: Any) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"
