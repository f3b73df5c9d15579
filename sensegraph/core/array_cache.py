"""Keeps named arrays in memory-mapped files, so that a short command need not read or compute them again."""

import hashlib
import os
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path

from sensegraph.core import array_file, disk_array
from sensegraph.core.disk_array import AnyArray, DiskArray
from sensegraph.core.safetensors_format import Entry
from sensegraph.core.storage import IN_MEMORY, Storage

Arrays = Mapping[str, AnyArray]
QUERY_CACHE = "queries"
"""The folder in a home's cache that holds the arrays for queries."""
SMALL_CHUNKS = 16
"""Arrays of up to this many chunks are small: they are built in memory, and their tables are mapped."""


class ArrayCache:
    """A folder with one file for each name.

    A file that is missing, damaged or cannot be written costs only the time to build its arrays, unless they
    are too large for memory.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._locks: dict[str, threading.Lock] = {}

    def storage(self, size: int) -> Storage:
        """Returns where to build arrays of about this many bytes in all."""
        return IN_MEMORY if _is_small(size) else Storage(self._folder)

    def get(
        self, name: str, key: object, build: Callable[[], Arrays], tables: Collection[str] = ()
    ) -> Arrays:
        """Returns the arrays that were stored under this name and key, or else builds and stores them.

        The `repr` of `key` must change whenever `build` would give other arrays. They may be read-only. Those
        that are named in `tables` stay on disk if they are large. All others come as NumPy arrays.

        Raises:
            WriteError: The arrays were built on disk, and their file cannot be written.
        """

        def is_mapped(array: str, entry: Entry) -> bool:
            return array not in tables or _is_small(entry.end - entry.start)

        digest = hashlib.sha256(repr((key, _source_files())).encode()).hexdigest()[:32]
        # Windows cannot replace a file that another process has mapped, so each key has its own file name.
        path = self._folder / f"{name}-{digest}"
        if (stored := array_file.opened(path, is_mapped)) is not None:
            return stored
        # After a refresh, all of a server's threads miss at once. One builds, and the others take its file.
        with self._locks.setdefault(name, threading.Lock()):
            if (stored := array_file.opened(path, is_mapped)) is not None:
                return stored
            self.clear(name)
            arrays = build()
            on_disk = any(isinstance(array, DiskArray) for array in arrays.values())
            with nullcontext() if on_disk else suppress(OSError):
                array_file.write(path, arrays)
            return array_file.opened(path, is_mapped) or arrays

    def clear(self, name: str = "*") -> None:
        """Deletes the files of this name, or all files. A process that has one mapped can go on using it."""
        with suppress(OSError):
            for path in list(self._folder.glob(f"{name}-*")):
                with suppress(OSError):
                    path.unlink()


def _is_small(size: int) -> bool:
    return size <= SMALL_CHUNKS * disk_array.CHUNK_BYTES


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
