"""The types of arguments that several methods take, and their conversion to lists."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from sensegraph.core.disk_array import Array
from sensegraph.errors import UsageError

FilePath = str | os.PathLike[str]
Files = FilePath | Iterable[FilePath]
Spans = Iterable[tuple[int, int]]
Names = str | Iterable[str]
Vector = Array | Sequence[float]


def as_names(*given: Names | None) -> list[str]:
    groups = (each if isinstance(each, Iterable) and not isinstance(each, str) else [each] for each in given)
    names = [name for group in groups for name in group if name is not None]
    if others := [name for name in names if not isinstance(name, str)]:
        raise UsageError(f"A name is text, and {others[0]!r:.80} is not.")
    return list(map(str, names))


def as_path(file: FilePath | None) -> Path | None:
    return None if file is None else Path(file).expanduser()


def as_paths(*files: Files) -> list[Path]:
    groups = ([each] if isinstance(each, str | os.PathLike) else each for each in files)
    return [Path(file).expanduser() for group in groups for file in group]
