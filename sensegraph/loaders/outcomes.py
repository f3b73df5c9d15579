"""Keeps account of the lines that a reader rejects, leaves out or warns of."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from sensegraph.errors import InputError
from sensegraph.loaders.sources import Origin

T = TypeVar("T")
U = TypeVar("U")

LINES_SHOWN = 5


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


class Doubt(NamedTuple):
    """What a parser yields to warn of a line that it read one way, and that may be meant another."""

    line: int
    warning: str
    """A sentence about all such lines. The file's name and the lines' numbers are put before it."""


class Input:
    """Something that records are read from. It keeps count of what its reader rejects and leaves out."""

    path: Origin
    unit = "line"
    """What messages call its numbered parts: "line" or "row"."""
    is_rows = False
    """Whether it reads a program's rows, which have no name and must stay on the program's thread."""
    measure = "B"
    """The unit of `position`, as `progress` takes it."""

    def __init__(self, on_bad_line: Callable[[BadLineError], None] | None) -> None:
        """`on_bad_line` is called with the error of each bad line. Without it, the first one is raised."""
        self.position = 0
        """How many bytes the latest reader has consumed, counted before decompression."""
        self.left_out: Counter[str] = Counter()
        """How many things the reader made no record of, by reason."""
        self.warnings: list[str] = []
        """Whole sentences about what was read as it is written but may not be meant."""
        self._on_bad_line = on_bad_line
        self._doubts: dict[str, tuple[int, int, str]] = {}

    def parsed(self, lines: Iterable[tuple[int, T]], parse: Callable[[T], U | None]) -> Iterator[U]:
        """Yields the record of each numbered line, parsing in this process.

        `parse` returns None for a line that holds no record, and raises ValueError for a bad one.
        """
        return self.accepted(try_parse(lines, lambda line: _some(parse(line))))

    def accepted(self, outcomes: Iterable[U | BadLine | LeftOut | Doubt]) -> Iterator[U]:
        """Yields the records among a parser's outcomes, rejects the bad lines, and counts the rest."""
        for outcome in outcomes:
            if not isinstance(outcome, (BadLine, LeftOut, Doubt)):
                yield outcome
            elif isinstance(outcome, BadLine):
                self.reject(*outcome)
            elif isinstance(outcome, LeftOut):
                self.left_out[outcome.reason] += outcome.number
            else:
                self.doubt(*outcome)

    def reject(self, number: int, reason: str) -> None:
        """Reports a bad line to `on_bad_line`, or raises BadLineError if there is no such handler."""
        self.reject_whole(f"{self.path} {self.unit} {number}: {reason}.")

    def reject_whole(self, message: str) -> None:
        """Does the same for a part that has no number, such as one file of a folder."""
        error = BadLineError(message)
        if self._on_bad_line is None:
            raise error
        self._on_bad_line(error)

    def doubt(self, number: int, warning: str) -> None:
        """Adds a line to those that the warning is about. The first few are named, and the rest counted."""
        place, count, shown = self._doubts.get(warning, (len(self.warnings), 0, ""))
        if (count := count + 1) <= LINES_SHOWN:
            shown += f", {number}" if shown else str(number)
        self._doubts[warning] = place, count, shown
        more = f" and {count - LINES_SHOWN:,} more" if count > LINES_SHOWN else ""
        lines = f"{self.unit}{'s' if count > 1 else ''} {shown}{more}"
        self.warnings[place : place + 1] = [f"{self.path} {lines}: {warning}"]


def try_parse(lines: Iterable[tuple[int, T]], parse: Callable[[T], Iterable[U]]) -> Iterator[U | BadLine]:
    """Yields the records of each numbered line, or a `BadLine` where `parse` raises ValueError."""
    for number, line in lines:
        try:
            yield from list(parse(line))
        except ValueError as error:
            yield BadLine(number, str(error))


def _some(record: U | None) -> list[U]:
    return [] if record is None else [record]
