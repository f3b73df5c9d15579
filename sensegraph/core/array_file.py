"""Writes and maps the files of the home's caches: named arrays in the safetensors format, and a CRC-32."""

import mmap
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sensegraph.core import safetensors_format
from sensegraph.core.output_files import naming_failures, replacing
from sensegraph.core.safetensors_format import LENGTH_BYTES
from sensegraph.core.vectors import Array, State

CHECKSUM_BYTES = 4


def write(path: Path, arrays: Mapping[str, Array]) -> None:
    """Writes a file that only its owner can read, whole or not at all. A failure raises WriteError."""
    with naming_failures(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    checksum = 0
    with replacing(path, mode=0o600) as [file]:
        for piece in safetensors_format.pieces(arrays):
            file.write(piece)
            checksum = zlib.crc32(piece, checksum)
        file.write(checksum.to_bytes(CHECKSUM_BYTES, "little"))


def read(path: Path) -> State | None:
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
    data = content[start:]
    return {
        name: np.frombuffer(data[entry.start : entry.end], entry.dtype).reshape(entry.shape)
        for name, entry in safetensors_format.parse_header(bytes(content[LENGTH_BYTES:start])).items()
    }
