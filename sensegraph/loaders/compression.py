"""Unpacks a stream that is compressed or in a tar archive. Damage or truncation raises one of `ERRORS`."""

import bz2
import gzip
import io
import lzma
import tarfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error, tarfile.TarError)
BUFFER_SIZE = 1 << 16
PACKED_SIZE, UNPACKED_SIZE = 1 << 18, 1 << 20
"""The most bytes in and out of one call of a decompressor. After each, its thread waits for Python's lock."""


def unpacked(stream: io.BufferedReader) -> io.BufferedReader:
    """Returns a stream of the bytes that `stream` holds. A tar archive gives its files, one after another."""
    packed = stream
    for magic, decompress in DECOMPRESSORS.items():
        if stream.peek(8).startswith(magic):
            stream = io.BufferedReader(decompress(stream), BUFFER_SIZE)
    if stream.peek(tarfile.BLOCKSIZE)[257:265] in (tarfile.POSIX_MAGIC, tarfile.GNU_MAGIC):
        return io.BufferedReader(_Joined(_members(stream, is_checked=stream is not packed)), BUFFER_SIZE)
    return stream


def _streams(packed: io.BufferedReader, new: Callable[[], Any], padding: bytes = b"") -> Iterator[bytes]:
    """Yields the bytes of each compressed stream in turn.

    `bz2.open` and `lzma.open` will not do: they take a damaged later stream for the end of the file.
    """
    data = b""
    while data := data or packed.read(PACKED_SIZE):
        if data := data.lstrip(padding):
            decompressor = new()
            yield decompressor.decompress(data, UNPACKED_SIZE)
            while not decompressor.eof:
                data = packed.read(PACKED_SIZE) if decompressor.needs_input else b""
                if decompressor.needs_input and not data:
                    raise EOFError("it ends in the middle of a compressed stream")
                yield decompressor.decompress(data, UNPACKED_SIZE)
            data = decompressor.unused_data


def _zstandard(packed: io.BufferedReader) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(packed, "zstd")


def _members(stream: io.BufferedReader, is_checked: bool) -> Iterator[bytes]:
    """Yields the bytes of a tar archive's files. `is_checked` says that a compression shows if it is cut."""
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            # macOS keeps each file's attributes in a member whose name starts with `._`.
            is_data = member.isfile() and not member.name.rpartition("/")[2].startswith("._")
            if is_data and (content := archive.extractfile(member)):
                last = b"\n"
                while data := content.read(BUFFER_SIZE):
                    yield (last := data)
                if not last.endswith(b"\n"):
                    yield b"\n"
        # tarfile takes a damaged header for the end. Only zeros follow the real end, and then any checksum.
        while data := archive.fileobj.read(BUFFER_SIZE):
            if any(data):
                raise tarfile.ReadError("a header of the tar archive is damaged")
            is_checked = True
        if not is_checked:
            raise tarfile.ReadError("the tar archive has no end")


class _Joined(io.RawIOBase):
    """A stream of the bytes that an iterator yields."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._piece = filter(None, pieces), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._piece or next(self._pieces, b"")
        count = min(len(buffer), len(piece))
        buffer[:count], self._piece = piece[:count], piece[count:]
        return count


DECOMPRESSORS: dict[bytes, Callable[[io.BufferedReader], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": lambda packed: _Joined(_streams(packed, bz2.BZ2Decompressor)),
    b"\xfd7zXZ": lambda packed: _Joined(_streams(packed, lzma.LZMADecompressor, padding=b"\0")),
    b"\x28\xb5\x2f\xfd": _zstandard,
}
"""How to decompress a stream, by the bytes that it starts with."""
