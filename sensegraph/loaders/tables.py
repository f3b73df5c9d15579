"""Tables of triples, links, redirects, names and titles, as scripts and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, permutations
from typing import Generic, TypeVar

from sensegraph import keys
from sensegraph.loaders.files import InputFile
from sensegraph.records import Link, Name, Redirect, Title, Triple

T = TypeVar("T")

SAMPLE_LINES = 50
SEPARATORS = "\t;,|"
QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclass(frozen=True)
class Table(Generic[T]):
    headings: tuple[str, ...]
    """For each column, the words that may head it. Messages use the first."""
    record: Callable[..., T]

    def read(self, file: InputFile) -> Iterator[T]:
        lines = file.lines()
        sample = list(islice(lines, SAMPLE_LINES))
        separator = self._separator([line for _, line in sample])
        width = len(self.headings)
        order: Sequence[int] = range(width)
        for index, (_, line) in enumerate(sample):
            cells = _cells(line, separator)
            if (named := self._header(cells)) is not None:
                order, width, sample = named, len(cells), sample[index + 1 :]
                break
            if sum(map(bool, cells)) > 1:  # A row of one cell may be a title above the header.
                break

        def parse(line: str) -> T | None:
            cells = _cells(line, separator)
            if not cells or self._header(cells) == order:  # Joined files repeat their header.
                return None
            if not max(order) < len(cells) <= width:
                names = ", ".join(heading.split()[0] for heading in self.headings)
                raise ValueError(f"expected {width} columns ({names}), found {len(cells)}")
            return self.record(*(cells[column] for column in order))

        yield from file.parsed(chain(sample, lines), parse)

    def _separator(self, lines: list[str]) -> str:
        """Titles are full of commas and never hold a tab, so one tab settles it."""
        if any("\t" in line.strip() for line in lines):
            return "\t"
        fits: Counter[str] = Counter()
        for separator in SEPARATORS:
            rows = [_cells(line, separator) for line in lines]
            if any(self._header(row) for row in rows):
                return separator
            fits[separator] = sum(len(row) == len(self.headings) for row in rows)
        return fits.most_common(1)[0][0]

    def _header(self, cells: list[str]) -> list[int] | None:
        """The place of each of our columns, if this row is a header."""
        names = [cell.lower().replace(" ", "").replace("_", "").replace("-", "") for cell in cells]
        known = [place for place, name in enumerate(names) if name in _HEADING_WORDS][:6]
        for places in permutations(known, len(self.headings)):
            if all(names[place] in words.split() for place, words in zip(places, self.headings, strict=True)):
                return list(places)
        return None


def _cells(line: str, separator: str) -> list[str]:
    if separator == "\t":
        cells = [cell.strip() for cell in line.split("\t")]
        if '"' in line:
            cells = _unquoted(cells)
    else:
        try:
            cells = [
                cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
        except csv.Error:  # Only a cell past csv's size limit, which no column accepts.
            cells = [line]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _unquoted(cells: list[str]) -> list[str]:
    """Plain TSV has titles such as `"Heroes"`: quotes go only where a spreadsheet would have put them."""
    matches = [QUOTED.fullmatch(cell) for cell in cells]
    all_quoted = all(match or not cell for match, cell in zip(matches, cells, strict=True))
    return [
        match[1].replace('""', '"') if match and (all_quoted or '"' in match[1] or "," in match[1]) else cell
        for match, cell in zip(matches, cells, strict=True)
    ]


def _identifier(written: str, beside: str) -> str:
    if keys.is_mid(beside) and not keys.is_mid(written):
        raise ValueError("the mid is in the second column; swap the columns, or name them in a header")
    return keys.identifier(written)


_IDENTIFIER = "mid id identifier entity entityid freebaseid freebasemid key"
_TARGET = "target to destination linktarget targettitle redirectto redirectsto"

TRIPLES = Table(
    (
        "head subject source from h s entity1 headentity",
        "relation predicate property relationship rel r p",
        "tail object target to t o entity2 tailentity",
    ),
    lambda head, relation, tail: Triple(keys.key(head), keys.relation(relation), keys.key(tail)),
)
LINKS = Table(
    ("source from title page article linksource sourcetitle", f"{_TARGET} outlink"),
    lambda title, target: Link(keys.title(title), keys.title(target)),
)
REDIRECTS = Table(
    ("title source from redirect alias sourcetitle", _TARGET),
    lambda title, target: Redirect(keys.title(title), keys.title(target)),
)
NAMES = Table(
    (_IDENTIFIER, "name label englishname entityname"),
    lambda identifier, name: Name(
        _identifier(identifier, name), keys.checked(" ".join(name.split()), "name")
    ),
)
TITLES = Table(
    (_IDENTIFIER, "title wikipediatitle wikipedia article page"),
    lambda identifier, title: Title(_identifier(identifier, title), keys.title(title)),
)
_HEADING_WORDS = frozenset(
    " ".join(
        chain(TRIPLES.headings, LINKS.headings, REDIRECTS.headings, NAMES.headings, TITLES.headings)
    ).split()
)
