"""Opens the bytes of an input, which is a file, a URL, or a pipe such as standard input."""

import io
import os
import re
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any, Protocol
from urllib.parse import unquote, urlsplit

from sensegraph.errors import InputError

SECONDS_TO_ANSWER = 60


class Origin(Protocol):
    """Where an input comes from. Its `str` is the name that messages use for it."""

    name: str
    size: int
    """The size in bytes, or 0 if it is unknown."""


class InputSource(Origin, Protocol):
    """Something that bytes can be read from."""

    def open(self, again: bool) -> AbstractContextManager[IO[bytes]]:
        """Opens the bytes from their start. `again` says that they will be opened once more afterwards."""


def input_source(given: str | os.PathLike[str]) -> InputSource:
    """Returns the source that a path, a URL or `-` names. A `Path` object is always a local path."""
    if given == "-":
        return _Pipe("stdin", "Standard input", sys.stdin.buffer)
    if isinstance(given, str) and re.match("https?://", given, re.IGNORECASE):
        return _Url(given)
    if (path := Path(given).expanduser()).is_fifo():
        return _Pipe(path.name, str(path), path.open("rb"))
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    return _File(path)


class _File:
    def __init__(self, path: Path) -> None:
        self._path, self.name, self.size = path, path.name, path.stat().st_size

    def __str__(self) -> str:
        return str(self._path)

    def open(self, again: bool) -> IO[bytes]:
        return self._path.open("rb")


class _Url:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise InputError(f"{url} is not a URL: {error}.") from error
        if "@" in parts.netloc:
            raise InputError("A URL cannot hold a login. Download it with another tool, and pipe it to `-`.")
        # A query often holds a token, which must not appear in messages.
        self._url, self._shown = url, f"{parts.scheme}://{parts.netloc}{parts.path}"
        self.name, self.size = unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.netloc, 0

    def __str__(self) -> str:
        return self._shown

    @contextmanager
    def open(self, again: bool) -> Iterator[IO[bytes]]:
        # Wikimedia refuses clients that do not name themselves.
        request = urllib.request.Request(self._url, headers={"User-Agent": "sensegraph"})
        with urllib.request.urlopen(request, timeout=SECONDS_TO_ANSWER) as response:
            self.size = response.length or 0
            yield response


class _Pipe(io.RawIOBase):
    """A stream that cannot seek. It keeps the bytes that were read to detect the format, and replays them."""

    def __init__(self, name: str, shown: str, stream: IO[bytes]) -> None:
        self.name, self.size, self._shown, self._stream = name, 0, shown, stream
        self._kept, self._keeping = io.BytesIO(), True

    def __str__(self) -> str:
        return self._shown

    @contextmanager
    def open(self, again: bool) -> Iterator[Any]:
        self._kept.seek(0)
        self._keeping = again
        yield self

    def readinto(self, buffer: Any) -> int:
        if count := self._kept.readinto(buffer):
            return count
        data = self._stream.read(len(buffer))
        if self._keeping:
            self._kept.write(data)
        buffer[: len(data)] = data
        return len(data)
