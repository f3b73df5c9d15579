"""Reads an input file as text, decompressing it if need be, and reports bad lines by their number."""

import bz2
import gzip
import io
import json
import lzma
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from http.client import HTTPException
from typing import IO, Any, NamedTuple, TypeVar

from sensegraph.errors import InputError
from sensegraph.loaders.sources import input_source

T = TypeVar("T")
U = TypeVar("U")

DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
MAX_LINE_LENGTH = 32_000_000
SAMPLE_LENGTH, BLOCK_LENGTH = 1 << 16, 1 << 20
NOT_TEXT = "this is not UTF-8 text; save the file as UTF-8"


class BadLineError(InputError):
    """One line is bad, and the rest of the file can be read without it."""


class BadLine(NamedTuple):
    """What a parser yields in place of a record when it cannot parse a line."""

    line: int
    reason: str


class LeftOut(NamedTuple):
    """What a parser yields to count the things that it understood and made no record of."""

    reason: str
    """A short phrase in the plural, such as "names in other languages"."""
    number: int = 1


class Block(NamedTuple):
    """A run of whole lines of a file, with the number of the first."""

    first_line: int
    text: str

    def lines(self, comments: bool = True) -> Iterator[tuple[int, str]]:
        """Yields (number, line) for each line that is not blank.

        If `comments` is true, the format has comments, and lines that start with `#` are skipped too.
        """
        for number, line in enumerate(self.text.split("\n"), self.first_line):
            if (start := line.lstrip()[:1]) and not (comments and start == "#"):
                yield number, line


class InputFile:
    """A file, URL or pipe that is read as text. It may be compressed with gzip, bzip2 or xz."""

    def __init__(
        self, path: str | os.PathLike[str], on_bad_line: Callable[[BadLineError], None] | None = None
    ) -> None:
        """`on_bad_line` is called with the error of each bad line. Without it, the first one is raised."""
        self.path = input_source(path)
        self.position = 0
        """How many bytes the latest reader has consumed, counted before decompression."""
        self.left_out: Counter[str] = Counter()
        """How many things the reader made no record of, by reason."""
        self.warnings: list[str] = []
        """Whole sentences about what was read as it is written but may not be meant."""
        self._on_bad_line = on_bad_line

    @cached_property
    def sample(self) -> str:
        """The start of the text, which is long enough to detect the format from."""
        with self._text(again=True) as text:
            sample = text.read(SAMPLE_LENGTH)
        if "\0" in sample:
            raise InputError(f"{self.path} is not UTF-8 text, plain or compressed with gzip, bzip2 or xz.")
        return sample

    def beginning(self) -> str:
        """Returns the first line that is neither blank nor a comment."""
        return next((line.strip() for _, line in Block(1, self.sample).lines()), "")

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Opens the whole text. Call it only once, since a pipe cannot be read twice."""
        self.beginning()
        with self._text(again=False) as text:
            yield text

    def blocks(self) -> Iterator[Block]:
        """Yields the text in blocks of whole lines, each of about `BLOCK_LENGTH` characters."""
        number = 1
        with self.text() as text:
            while start := text.read(BLOCK_LENGTH):
                block = start + text.readline(MAX_LINE_LENGTH + 1)
                if len(block.rstrip("\n")) - start.rfind("\n") - 1 > MAX_LINE_LENGTH:
                    number += start.count("\n")
                    raise InputError(f"{self.path} line {number}: over {MAX_LINE_LENGTH:,} characters long.")
                yield Block(number, block)
                number += block.count("\n")

    def lines(self, comments: bool = True) -> Iterator[tuple[int, str]]:
        """Yields (number, line) as `Block.lines` does, and rejects the lines that are not valid text."""
        for block in self.blocks():
            for number, line in block.lines(comments):
                if is_text(line):
                    yield number, line
                else:
                    self.reject(number, NOT_TEXT)

    def parsed(self, lines: Iterable[tuple[int, T]], parse: Callable[[T], U | None]) -> Iterator[U]:
        """Yields the record of each numbered line, parsing in this process.

        `parse` returns None for a line that holds no record, and raises ValueError for a bad one.
        """
        return self.accepted(try_parse(lines, lambda line: _some(parse(line))))

    def parse_chunks(
        self, parse: Callable[[T], Iterable[U | BadLine | LeftOut]], chunks: Iterator[T]
    ) -> Iterator[U]:
        """Parses the chunks on all cores, and yields their records in order."""
        from sensegraph.loaders.parallel import parallel_map

        for outcomes in parallel_map(partial(_listed, parse), chunks):
            yield from self.accepted(outcomes)

    def parse_blocks(
        self, parse: Callable[[str], Iterable[U | LeftOut]], blocks: Iterator[Block]
    ) -> Iterator[U]:
        """Like `parse_chunks`, but `parse` takes one line, and raises ValueError for a bad one."""
        return self.parse_chunks(partial(_parse_block, parse), blocks)

    def accepted(self, outcomes: Iterable[U | BadLine | LeftOut]) -> Iterator[U]:
        """Yields the records among a parser's outcomes, rejects the bad lines, and counts the rest."""
        for outcome in outcomes:
            if isinstance(outcome, BadLine):
                self.reject(*outcome)
            elif isinstance(outcome, LeftOut):
                self.left_out[outcome.reason] += outcome.number
            else:
                yield outcome

    def reject(self, number: int, reason: str) -> None:
        """Reports a bad line to `on_bad_line`, or raises BadLineError if there is no such handler."""
        error = BadLineError(f"{self.path} line {number}: {reason}.")
        if self._on_bad_line is None:
            raise error
        self._on_bad_line(error)

    @contextmanager
    def _text(self, again: bool) -> Iterator[IO[str]]:
        self.position = 0
        try:
            with self.path.open(again) as raw:
                stream: Any = io.BufferedReader(_CountingReader(self, raw), 1 << 16)
                for magic, decompress in DECOMPRESSORS.items():
                    stream = decompress(stream) if stream.peek(8).startswith(magic) else stream
                # Bytes that are not text become surrogates, so that a message can name their line.
                yield io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "surrogateescape")
        except (OSError, EOFError, UnicodeError, HTTPException, lzma.LZMAError, zlib.error) as error:
            if not self.position:
                raise InputError(f"{self.path} cannot be read: {error}.") from error
            raise InputError(
                f"{self.path} cannot be read past byte {self.position:,}: {error}. Check that it is whole."
            ) from error


def try_parse(lines: Iterable[tuple[int, T]], parse: Callable[[T], Iterable[U]]) -> Iterator[U | BadLine]:
    """Yields the records of each numbered line, or a `BadLine` where `parse` raises ValueError."""
    for number, line in lines:
        try:
            yield from list(parse(line))
        except ValueError as error:
            yield BadLine(number, str(error))


def is_text(text: str) -> bool:
    """Returns whether the text is free of surrogates, which stand for bytes that could not be decoded."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _parse_block(parse: Callable[[str], Iterable[U]], block: Block) -> Iterator[U | BadLine]:
    def checked(line: str) -> Iterable[U]:
        if not is_text(line):
            raise ValueError(NOT_TEXT)
        return parse(line)

    return try_parse(block.lines(), parse if is_text(block.text) else checked)


def _listed(parse: Callable[[T], Iterable[U]], chunk: T) -> list[U]:
    return list(parse(chunk))


def _some(record: U | None) -> list[U]:
    return [] if record is None else [record]


class _CountingReader(io.RawIOBase):
    """Keeps a file's `position` up to date, and raises if the stream ends before its stated size."""

    def __init__(self, file: InputFile, raw: Any) -> None:
        self._file, self._raw = file, raw

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._raw.readinto(buffer)
        self._file.position += count
        if not count and self._file.position < self._file.path.size:
            raise EOFError(f"it ends there, and was to have {self._file.path.size:,}")
        return count
