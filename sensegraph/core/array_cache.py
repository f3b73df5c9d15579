"""Keeps named arrays in memory-mapped files, so that a short command need not read or compute them again."""

import hashlib
import mmap
import os
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from sensegraph.core import safetensors_format
from sensegraph.core.output_files import replacing
from sensegraph.core.safetensors_format import LENGTH_BYTES
from sensegraph.core.vectors import Array

CHECKSUM_BYTES = 4


class ArrayCache:
    """A folder with one file for each name. A file is in the safetensors format, followed by its CRC-32.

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
        if (stored := _read(path)) is not None:
            return stored
        arrays = build()
        self.clear(name)
        with suppress(OSError):
            _write(path, arrays)
        return _read(path) or arrays

    def clear(self, name: str = "*") -> None:
        """Deletes the files of this name, or all files. A process that has one mapped can go on using it."""
        with suppress(OSError):
            for path in list(self._folder.glob(f"{name}-*")):
                with suppress(OSError):
                    path.unlink()


def _write(path: Path, arrays: Mapping[str, Array]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    checksum = 0
    with replacing(path, mode=0o600) as [file]:
        for piece in safetensors_format.pieces(arrays):
            file.write(piece)
            checksum = zlib.crc32(piece, checksum)
        file.write(checksum.to_bytes(CHECKSUM_BYTES, "little"))


def _read(path: Path) -> dict[str, Array] | None:
    """Maps a file's arrays into memory, or returns None if it is missing or damaged."""
    try:
        with path.open("rb") as file:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):  # An empty file raises ValueError.
        return None
    content, checksum = whole[:-CHECKSUM_BYTES], whole[-CHECKSUM_BYTES:]
    if not content or zlib.crc32(content) != int.from_bytes(checksum, "little"):
        return None
    start = LENGTH_BYTES + int.from_bytes(content[:LENGTH_BYTES], "little")
    return {
        name: np.frombuffer(content[start + entry.start : start + entry.end], entry.dtype).reshape(
            entry.shape
        )
        for name, entry in safetensors_format.parse_header(bytes(content[LENGTH_BYTES:start])).items()
    }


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
