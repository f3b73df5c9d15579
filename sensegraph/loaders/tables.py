"""Reads triples, links, redirects, names and titles from CSV or TSV, as scripts and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, permutations
from typing import Generic, TypeVar

from sensegraph.core import keys
from sensegraph.core.records import Link, Name, Redirect, Title, Triple
from sensegraph.loaders.files import Block, InputFile

T = TypeVar("T")

SAMPLE_LINES = 50
SEPARATORS = "\t;,|"
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
FB2M = "www.freebase.com/"


@dataclass(frozen=True)
class Table(Generic[T]):
    """The columns of one kind of table, and how a row of it becomes records."""

    headings: tuple[str, ...]
    """For each column, its accepted headings, with spaces between them. Messages use the first."""
    records: Callable[..., Sequence[T]]
    """Makes the records of one row from its cells."""

    def read(self, file: InputFile) -> Iterator[T]:
        """Yields the file's records. The separator and any header are detected from the first lines."""
        blocks = file.blocks()
        first = next(blocks, Block(1, ""))
        sample = list(islice(first.lines(), SAMPLE_LINES))
        separator = self._separator([line for _, line in sample])
        width = len(self.headings)
        order = list(range(width))
        for number, line in sample:
            cells = _cells(line, separator)
            if (named := self._header(cells)) is not None:
                order, width = named, len(cells)
                first = Block(number, first.text.split("\n", number - 1)[-1])
                break
            if sum(map(bool, cells)) > 1:  # A row of one cell may be a title above the header.
                break
        yield from file.parse_blocks(partial(self._row, separator, order, width), chain([first], blocks))

    def _row(self, separator: str, order: list[int], width: int, line: str) -> Sequence[T]:
        cells = _cells(line, separator)
        if not cells or self._header(cells) == order:  # Joined files repeat their header.
            return ()
        if not max(order) < len(cells) <= width:
            names = ", ".join(heading.split()[0] for heading in self.headings)
            raise ValueError(f"expected {width} columns ({names}), found {len(cells)}")
        return self.records(*(cells[column] for column in order))

    def _separator(self, lines: list[str]) -> str:
        """Guesses the separator. One tab settles it, since titles often hold commas but never a tab."""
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
        """Returns the position of each of this table's columns if the row is a header, and else None."""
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
    """Removes quotes only where a spreadsheet would have added them, since `"Heroes"` is a title too."""
    matches = [QUOTED.fullmatch(cell) for cell in cells]
    all_quoted = all(match or not cell for match, cell in zip(matches, cells, strict=True))
    return [
        match[1].replace('""', '"') if match and (all_quoted or '"' in match[1] or "," in match[1]) else cell
        for match, cell in zip(matches, cells, strict=True)
    ]


def _triples(head: str, relation: str, tail: str) -> list[Triple]:
    """Returns a row's triples. FB2M and FB5M put Freebase's host before each id, and list many tails."""
    tails = [tail]
    if head.startswith(FB2M):
        head, relation, *tails = (each.replace(FB2M, "/") for each in (head, relation, *tail.split()))
    elif " " in tail and all(map(keys.is_mid, tail.split())):
        tails = tail.split()
    head, relation = keys.key(head), keys.relation(relation)
    return [Triple(head, relation, keys.key(each)) for each in tails]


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
    _triples,
)
LINKS = Table(
    ("source from title page article linksource sourcetitle", f"{_TARGET} outlink"),
    lambda title, target: [Link(keys.title(title), keys.title(target))],
)
REDIRECTS = Table(
    ("title source from redirect alias sourcetitle", _TARGET),
    lambda title, target: [Redirect(keys.title(title), keys.title(target))],
)
NAMES = Table(
    (_IDENTIFIER, "name label englishname entityname"),
    lambda identifier, name: [Name(_identifier(identifier, name), keys.name(name))],
)
TITLES = Table(
    (_IDENTIFIER, "title wikipediatitle wikipedia article page"),
    lambda identifier, title: [Title(_identifier(identifier, title), keys.title(title))],
)
_HEADING_WORDS = frozenset(
    " ".join(
        chain(TRIPLES.headings, LINKS.headings, REDIRECTS.headings, NAMES.headings, TITLES.headings)
    ).split()
)
