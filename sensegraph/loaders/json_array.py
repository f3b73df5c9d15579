"""Streams the items of a JSON array, or a series of JSON objects that each take several lines."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from sensegraph.errors import InputError
from sensegraph.loaders import files
from sensegraph.loaders.files import InputFile

_START = re.compile(r'\s*(?:\[\s*[{\]]|\{[ \t]*\n\s*")')
_SPACE = re.compile(r"\s*")


def is_array(file: InputFile) -> bool:
    """Returns whether the file is an array of objects, or starts with an object that is pretty-printed."""
    return bool(_START.match(file.sample))


def read_items(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Yields (line number, value) for each item. Only one item at a time need fit in memory."""
    with file.text() as text:
        cursor = _Cursor(text)
        try:
            while cursor.peek():
                if not cursor.take("["):
                    yield cursor.value()
                elif not cursor.take("]"):
                    yield cursor.value()
                    while cursor.take(",") and cursor.peek() != "]":
                        yield cursor.value()
                    if not cursor.take("]"):
                        found = repr(cursor.peek()) if cursor.peek() else "the end of the file"
                        raise ValueError(f"expected a comma or the end of the JSON array, found {found}")
        except ValueError as error:  # This cannot be skipped: nothing marks the next item.
            raise InputError(f"{file.path} line {cursor.line}: {error}.") from error


class _Cursor:
    """A place in a stream of JSON. It keeps only the text that has not been parsed."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._text, self._at, self.line = stream, "", 0, 1
        self._decode = json.JSONDecoder().raw_decode

    def peek(self) -> str:
        """Moves past any white space, and returns the next character, or "" at the end."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._move(space.end())
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        """Moves past the next character if it is `mark`, and returns whether it was."""
        found = self.peek() == mark
        self._at += found
        return found

    def value(self) -> tuple[int, Any]:
        """Parses the next value, and returns it after the number of its first line."""
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_long = len(self._text) - self._at > files.MAX_LINE_LENGTH
                if not is_long and self._read_more():  # The text so far may end in the middle of the value.
                    continue
                self._move(error.pos)
                limit = f", or an item is over {files.MAX_LINE_LENGTH:,} characters long" if is_long else ""
                raise ValueError(f"not JSON ({error.msg.removesuffix(' at')}){limit}") from error
            except RecursionError as error:
                raise ValueError("the JSON is nested too deeply") from error
            line = self.line
            self._move(end)
            return line, value

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """Doubles the unparsed text, so that a long value is parsed only a few times."""
        kept = len(self._text) - self._at
        if more := self._stream.read(min(max(files.BLOCK_LENGTH, kept), files.MAX_LINE_LENGTH + 1 - kept)):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
