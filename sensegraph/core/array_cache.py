"""Keeps named arrays in memory-mapped files, so that a short command need not read or compute them again."""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from sensegraph.core import array_file
from sensegraph.core.vectors import Array


class ArrayCache:
    """A folder with one file for each name.

    A file that is missing, damaged or cannot be written costs only the time to build its arrays.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, name: str, key: object, build: Callable[[], Mapping[str, Array]]) -> Mapping[str, Array]:
        """Returns the arrays that were stored under this name and key, or else builds and stores them.

        The `repr` of `key` must change whenever `build` would give other arrays. They may be read-only.
        """
        digest = hashlib.sha256(repr((key, _source_files())).encode()).hexdigest()[:32]
        # Windows cannot replace a file that another process has mapped, so each key has its own file name.
        path = self._folder / f"{name}-{digest}"
        if (stored := array_file.read(path)) is not None:
            return stored
        arrays = build()
        self.clear(name)
        with suppress(OSError):
            array_file.write(path, arrays)
        return array_file.read(path) or arrays

    def clear(self, name: str = "*") -> None:
        """Deletes the files of this name, or all files. A process that has one mapped can go on using it."""
        with suppress(OSError):
            for path in list(self._folder.glob(f"{name}-*")):
                with suppress(OSError):
                    path.unlink()


@cache
def _source_files() -> list[tuple[int, int]]:
    """Returns the time and size of each of sensegraph's modules, since other code may build other arrays."""
    found = (
        Path(folder, name).stat()
        for folder, _, names in os.walk(Path(__file__).parents[1])
        for name in names
        if name.endswith(".py")
    )
    return sorted((each.st_mtime_ns, each.st_size) for each in found)
