"""Checks the options that only some kinds of `load` take, and opens the inputs that need them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from sensegraph.core import keys
from sensegraph.core.spill import disk_set
from sensegraph.errors import InputError, UsageError
from sensegraph.loaders import rows
from sensegraph.loaders.document_files import DocumentFiles, DocumentOptions
from sensegraph.loaders.outcomes import BadLineError
from sensegraph.loaders.record_input import RecordInput
from sensegraph.loaders.tables.entity_table import EntityTable, TableOptions

OnBadLine = Callable[[BadLineError], None] | None
Opener = Callable[[OnBadLine], Sequence[RecordInput]]
"""Makes a load's inputs, given what they are to do with a bad line."""

_TAKEN_BY = {
    "key": ("graph", "table", "documents"),
    "name": ("graph", "table", "documents"),
    "columns": ("table", "documents"),
    "labels": ("graph", "table"),
    "prefix": ("graph", "table"),
}
"""The kinds of `load` that take each option. Any other option is for "graph" alone."""


@dataclass(frozen=True)
class Options:
    """The options that say how to read the user's own data. `Graph.load` describes them."""

    key: str | Iterable[str] | None = None
    name: str | Iterable[str] | None = None
    columns: str | Iterable[str] | None = None
    labels: str | Iterable[str] | None = None
    types: str | Iterable[str] | None = None
    query: str | None = None
    prefix: bool = False
    username: str | None = None
    database: str | None = None
    write_to: str | None = None
    space: str | None = None

    def check(self, kind: str) -> None:
        """Raises UsageError if one is given that this kind of `load` does not take."""
        for name in (each.name for each in fields(self) if getattr(self, each.name) not in (None, False, ())):
            if kind not in (kinds := _TAKEN_BY.get(name, ("graph",))):
                commands = " or ".join(f"`load {each}`" for each in kinds)
                raise UsageError(f"--{name.replace('_', '-')} goes with {commands}.")


def listed(given: str | Iterable[str] | None, what: str) -> list[str]:
    """Returns the names in an option. Text is split at its commas, and the items of a list stay whole."""
    names = given.split(",") if isinstance(given, str) else list(given or ())
    try:
        return list(dict.fromkeys(keys.checked(str(name).strip(), what) for name in names))
    except ValueError as error:
        raise UsageError(f"Nothing was loaded: {error}.") from error


def tables(given: Iterable[Any], options: Options) -> Opener:
    """Returns the opener of `load table`."""
    labels, key = listed(options.labels, "label"), _one(options.key, "--key")
    if key is None:
        raise UsageError("`load table` needs --key COLUMN: the column that says which thing a row is about.")
    if options.prefix and not labels:
        raise UsageError("--prefix puts a label before each key. Name one with --labels.")
    columns = listed(options.columns, "column")
    own = TableOptions(key, _one(options.name, "--name"), columns, labels, options.prefix)
    return lambda on_bad_line: [EntityTable(file, own) for file in rows.inputs(given, on_bad_line)]


def documents(
    given: Iterable[Any], options: Options, source: str | None, language: str, stack: ExitStack
) -> Opener:
    """Returns the opener of `load documents`. What it keeps on disk lasts until `stack` is closed."""
    columns = listed(options.columns, "column")
    own = DocumentOptions(_one(options.key, "--key"), _one(options.name, "--name"), columns, source, language)
    seen = stack.enter_context(disk_set())

    def open(on_bad_line: OnBadLine) -> list[RecordInput]:
        inputs = [
            _folder(each) or rows.opened(each, on_bad_line) for each in rows.flattened(given, on_bad_line)
        ]
        return [DocumentFiles(each, own, seen, on_bad_line) for each in inputs]

    return open


def _folder(given: Any) -> Path | None:
    """Returns the folder that a path names, or None for a file or rows."""
    if isinstance(given, rows.InputRows) or given == "":
        return None
    try:
        return path if (path := Path(given).expanduser()).is_dir() else None
    except OSError as error:
        raise InputError(
            f'{str(given)[:80]} cannot be read: {error.strerror}. If it is a text, pass it as {{"text": …}}.'
        ) from error


def _one(given: str | Iterable[str] | None, flag: str) -> str | None:
    names = [given] if isinstance(given, str) else list(given or ())
    if len(names) > 1:
        raise UsageError(f"{flag} takes one column.")
    return names[0] if names else None
