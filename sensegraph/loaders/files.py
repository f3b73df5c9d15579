"""Opens input files, and says where one is bad."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

from sensegraph.errors import InputError

T = TypeVar("T")
U = TypeVar("U")

DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
MAX_LINE_LENGTH = 32_000_000


class BadLineError(InputError):
    """One line is bad, and the rest of the file can be read without it."""


class InputFile:
    def __init__(self, path: Path, on_bad_line: Callable[[BadLineError], None] | None = None) -> None:
        """Without `on_bad_line`, the first bad line is raised."""
        self.path = path
        self.position = 0
        """How far the latest reader has come, in bytes on disk."""
        self._on_bad_line = on_bad_line
        if not path.is_file():
            raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        try:
            with _Watched(self) as raw, io.BufferedReader(raw) as buffered:
                decompress = DECOMPRESSORS.get(self.path.suffix.lower())
                # Bytes that are not UTF-8 become surrogates, so that `lines` can name their line.
                with io.TextIOWrapper(
                    decompress(buffered) if decompress else buffered, "utf-8-sig", "surrogateescape"
                ) as text:
                    yield text
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(
                f"{self.path} cannot be read past byte {self.position:,}: {error}. "
                "Check that it is whole, and compressed as its name says."
            ) from error

    def beginning(self) -> str:
        """The first text after blank lines and comments: enough to tell the format by."""
        with self.text() as text:
            sample = text.read(1 << 16)
        if "\0" in sample:
            raise InputError(
                f"{self.path} is not UTF-8 text. Save it as UTF-8, or, if it is compressed, "
                f"end its name in one of {', '.join(DECOMPRESSORS)}."
            )
        return next((line.strip() for line in sample.splitlines() if line.strip()[:1] not in ("", "#")), "")

    def lines(self, comments: bool = True) -> Iterator[tuple[int, str]]:
        """Each line that is not blank or a comment, with its number. Plain text has no comments."""
        self.beginning()
        with self.text() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"{self.path} line {number}: over {MAX_LINE_LENGTH:,} characters long.")
                if line.isspace() or (comments and line.lstrip().startswith("#")):
                    continue
                try:
                    line.encode()
                except UnicodeEncodeError:
                    self.reject(number, "this is not UTF-8 text; save the file as UTF-8")
                else:
                    yield number, line.rstrip("\n")

    def parsed(self, lines: Iterable[tuple[int, T]], parse: Callable[[T], U | None]) -> Iterator[U]:
        """`parse` returns None for a line that holds no record, and raises ValueError for a bad one."""
        for number, line in lines:
            try:
                record = parse(line)
            except ValueError as error:
                self.reject(number, str(error))
            else:
                if record is not None:
                    yield record

    def reject(self, number: int, reason: str) -> None:
        error = BadLineError(f"{self.path} line {number}: {reason}.")
        if self._on_bad_line is None:
            raise error
        self._on_bad_line(error)


class _Watched(io.FileIO):
    def __init__(self, file: InputFile) -> None:
        super().__init__(file.path)
        self._file = file

    def readinto(self, buffer: Any) -> int | None:
        count = super().readinto(buffer)
        self._file.position = self.tell()
        return count
