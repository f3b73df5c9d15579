"""Reads triples, links, redirects, names, aliases and titles from CSV, TSV, Parquet or rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Generic, TypeVar

from sensegraph.core import keys
from sensegraph.core.columns import Columns
from sensegraph.core.records import Alias, Link, Name, Redirect, Title, Triple
from sensegraph.errors import InputError
from sensegraph.loaders import rows
from sensegraph.loaders.files import COMMENTS, Block, InputFile, is_text
from sensegraph.loaders.outcomes import BadLine, Doubt, LeftOut
from sensegraph.loaders.rows import InputRows
from sensegraph.loaders.tables import delimited, headers, layout
from sensegraph.loaders.tables.layout import Layout

T = TypeVar("T")
U = TypeVar("U")

FB2M = "www.freebase.com/"
TAKEN_AS_ROW = "A line that starts with # was taken as a row. To make it a comment, put a space after the #."
TAKEN_AS_COMMENT = "A line that has the columns of a row was taken as a comment, since it starts with #."
TAKES_IN_ROWS = "A quoted cell goes on over lines that look like rows. Check that its quotes are meant."


@dataclass(frozen=True)
class Table(Generic[T]):
    """One kind of table, and how a row of it becomes records."""

    kind: str
    """The kind of `load`, under which `headers.HEADINGS` lists the columns."""
    records: Callable[..., Sequence[T]]
    """Makes the records of one row from its cells."""

    def read(self, file: InputFile | InputRows) -> Iterator[T]:
        """Yields the records. The separator and any header are detected from the first lines."""
        return self._read(file, self._from_text)

    def read_columns(self, file: InputFile | InputRows) -> Iterator[T | Columns]:
        """Yields the same triples or links in another order. Most of those of a long file are `Columns`."""
        if isinstance(file, InputFile) and file.is_parquet:
            return self._parquet_columns(file)
        return self._read(file, self._in_columns)

    def _parquet_columns(self, file: InputFile) -> Iterator[T | Columns]:
        from sensegraph.loaders.tables import plain_rows

        yield from file.accepted(self._from_values(file, plain_rows.of_parquet(self.kind, file)))

    def _read(
        self, file: InputFile | InputRows, parse: Callable[..., Iterator[U | BadLine | LeftOut | Doubt]]
    ) -> Iterator[T | U]:
        if isinstance(file, InputRows) or file.is_parquet:
            yield from file.accepted(self._from_values(file, rows.numbered(file, headers.may_be_used)))
            return
        blocks = file.blocks()
        start = next(blocks, Block(1, ""))
        separator = layout.separator(self.kind, start)
        columns = layout.of_text(self.kind, file, start, separator)
        chunks = delimited.chunks(chain([start], blocks), separator)
        yield from file.parse_chunks(partial(parse, separator, columns), chunks)

    def _in_columns(
        self, separator: str, columns: Layout, chunk: Block | list[delimited.Row]
    ) -> Iterator[T | Columns | BadLine | LeftOut | Doubt]:
        # The first block holds any header, and a small file should not pay for Arrow.
        if (
            not isinstance(chunk, Block)
            or chunk.first_line <= max(columns.header_line, 1)
            or not is_text(chunk.text)
        ):
            yield from self._from_text(separator, columns, chunk)
            return
        from sensegraph.loaders.tables import plain_rows

        first_names = headers.spellings(self.kind, columns.header)
        plain, others = plain_rows.split(self.kind, chunk, separator, columns, first_names)
        # These come first, so that nothing below a bad line is loaded.
        yield from self._from_text(
            separator, columns, [row for each in others for row in delimited.rows(each, separator)]
        )
        yield plain

    def _from_text(
        self, separator: str, columns: Layout, chunk: Block | list[delimited.Row]
    ) -> Iterator[T | BadLine | LeftOut | Doubt]:
        order, width, header, header_line = columns
        last, first_names = max(order), headers.spellings(self.kind, header)
        is_split = not isinstance(chunk, Block)
        for number, cells, line, fault in (
            delimited.rows(chunk, separator) if isinstance(chunk, Block) else chunk
        ):
            if number <= header_line:
                continue
            fits = not fault and last < len(cells) <= width
            try:
                if fits and cells[order[0]].lower() in first_names and self._repeats_header(columns, cells):
                    yield LeftOut("repeated headers")
                elif "#" in line and line.lstrip().startswith("#"):
                    yield from self._marked(number, line, [cells[at] for at in order] if fits else [])
                elif not fits:
                    yield BadLine(number, fault or self._miscounted(columns, len(cells)))
                elif separator == " " and cells[-1].startswith("{"):
                    yield BadLine(
                        number, "this is an edge list of NetworkX; save `to_pandas_edgelist` as CSV"
                    )
                else:
                    yield from self.records(*[cells[at] for at in order])
                    if (
                        is_split
                        and line.count('"') % 2
                        and any(_holds_row(cell, separator, width) for cell in cells if "\n" in cell)
                    ):
                        yield Doubt(number, TAKES_IN_ROWS)
            except ValueError as error:
                yield BadLine(number, str(error))

    def _repeats_header(self, columns: Layout, cells: list[str]) -> bool:
        """Returns whether a row is a header, as joined files have. Raises ValueError if its order differs."""
        names = list(map(headers.normal, cells))
        if names == list(map(headers.normal, columns.header or headers.titles(self.kind))):
            return True
        if len(columns.order) < 3:  # "Page" and "Target" are titles too.
            return False
        order = headers.named(self.kind, cells)
        if columns.header and order not in (None, columns.order):
            raise ValueError(
                "this header has the columns in another order; load its rows as a file of their own"
            )
        return order == columns.order

    def _marked(self, number: int, line: str, cells: list[str]) -> list[T | LeftOut | Doubt]:
        """Reads a line that starts with `#`. It has `cells` if it has the columns of a row."""
        if not cells or (cells[0] == "#" and delimited.is_remark(line)):
            return [LeftOut(COMMENTS)]
        # A mid, a title or a column's name behind the mark has been commented out.
        behind = line.lstrip()[1:]
        is_disabled = behind.startswith(("/m/", "/g/", keys.TITLE_PREFIX)) or all(
            map(headers.is_usual, cells)
        )
        if not delimited.is_remark(line) and not is_disabled:
            with suppress(ValueError):
                return [*self.records(*cells), Doubt(number, TAKEN_AS_ROW)]
        return [LeftOut(COMMENTS), Doubt(number, TAKEN_AS_COMMENT)]

    def _from_values(
        self, file: InputFile | InputRows, items: Iterator[tuple[int, rows.Row] | U]
    ) -> Iterator[T | U | BadLine | LeftOut]:
        """Yields the outcomes of numbered rows. Any other item is passed on as it is."""
        titles = headers.titles(self.kind)
        unnamed = Layout(list(range(len(titles))), len(titles))
        known: dict[tuple[str, ...], Layout | None] = {}
        for item in items:
            if not isinstance(item, tuple):
                yield item
                continue
            number, (names, values) = item
            if names is not None and names not in known:
                known = known if len(known) < 1000 else {}  # Each dict may have keys of its own.
                known[names] = layout.of_names(self.kind, file, names, values)
                if number == 1 and not known[names]:
                    raise InputError(f"{file.path} has {layout.unknown_names(self.kind, names, values)}")
            # The first row that `csv.reader` gives may be a header.
            if number == 1 and names is None and headers.named(self.kind, first := list(map(str, values))):
                unnamed = layout.of_names(self.kind, file, first, ()) or unnamed
                yield LeftOut("headers")
                continue
            try:
                if not (columns := unnamed if names is None else known[names]):
                    raise ValueError(f"expected {', '.join(titles)}, found {', '.join(names or ())[:200]}")
                if len(values) != columns.width:
                    raise ValueError(self._miscounted(columns, len(values)))
                yield from self.records(*map(rows.cell, [values[at] for at in columns.order], titles))
            except ValueError as error:
                yield BadLine(number, str(error))

    def _miscounted(self, columns: Layout, found: int) -> str:
        names = ", ".join(columns.header[:12] or headers.titles(self.kind))
        is_wider = found > columns.width and not columns.header
        advice = "; a table with more columns needs a header that names these" if is_wider else ""
        if is_wider and self.kind == "triples":
            advice += ", or `load table FILE --key COLUMN` if it has a row for each thing"
        return f"expected {columns.width} columns ({names}), found {found}{advice}"


def _holds_row(cell: str, separator: str, width: int) -> bool:
    """Returns whether each line of a cell after its first has the separators of a whole row."""
    return all(line.count(separator) == width - 1 for line in cell.split("\n")[1:] if line.strip())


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


TRIPLES = Table("triples", _triples)
LINKS = Table("links", lambda title, target: [Link(keys.title(title), keys.title(target))])
REDIRECTS = Table("redirects", lambda title, target: [Redirect(keys.title(title), keys.title(target))])
NAMES = Table("names", lambda identifier, name: [Name(_identifier(identifier, name), keys.name(name))])
ALIASES = Table("aliases", lambda identifier, name: [Alias(_identifier(identifier, name), keys.name(name))])
TITLES = Table("titles", lambda identifier, title: [Title(_identifier(identifier, title), keys.title(title))])
