"""Works out from a table's first rows how its cells are separated, and which columns hold what."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from sensegraph.errors import InputError
from sensegraph.loaders.files import COMMENTS, Block
from sensegraph.loaders.outcomes import Input
from sensegraph.loaders.tables import delimited, headers

SAMPLE_ROWS = 50
SEPARATORS = ";,|"


class Layout(NamedTuple):
    """Where a table keeps its columns."""

    order: list[int]
    """The position in a row of each of the columns that are used."""
    width: int
    header: Sequence[str] = ()
    header_line: int = 0
    """The number of the header's line, or 0 if there is none. Only the rows below it are data."""


def separator(kind: str, start: Block) -> str:
    """Guesses the separator.

    Without a header to go by, one tab settles it, since titles often hold commas but never a tab.
    """
    lines = [line for _, line in islice(start.lines(), SAMPLE_ROWS)]
    lines = lines or [line for _, line in islice(start.lines(comments=False), SAMPLE_ROWS)]
    width = len(headers.titles(kind))
    has_tabs = any("\t" in line.strip() for line in lines)
    text = Block(1, "\n".join(lines))
    samples = {each: [row[1] for row in delimited.rows(text, each)] for each in f"\t{SEPARATORS} "}
    for each in f"\t{SEPARATORS}":
        for header, *below in (samples[each][at:] for at in range(len(samples[each]))):
            # A tab in a cell does not make the file TSV, if the rows are split as their header is.
            is_split = not has_tabs or 2 * sum(len(row) >= width for row in below) > len(below)
            if is_split and headers.named(kind, header):
                return each
    if has_tabs:
        return "\t"
    fits = Counter({each: sum(len(row) == width for row in samples[each]) for each in SEPARATORS})
    splits = Counter({each: sum(len(row) > 1 for row in samples[each]) for each in SEPARATORS})
    # Spaces come last, and only for triples, since titles and names hold them.
    is_unsplit = all(2 * splits[each] <= len(samples[each]) for each in SEPARATORS)
    if width > 2 and is_unsplit and sum(len(row) >= width for row in samples[" "]) > max(fits.values()):
        return " "
    return max(SEPARATORS, key=lambda each: (fits[each], splits[each])) if splits.total() else "\t"


def of_text(kind: str, file: Input, start: Block, separator: str) -> Layout:
    """Finds the header, if there is one. Raises InputError if the table starts with an unknown header."""
    width = len(headers.titles(kind))
    above: list[tuple[int, list[str], bool]] = []
    sample: list[tuple[int, list[str]]] = []
    for number, cells, line, _ in delimited.rows(start, separator):
        is_marked = line.lstrip().startswith("#")
        if not sample and (is_marked or sum(map(bool, cells)) < width):  # It may be a comment or a title.
            above.append((number, cells[1:] if separator == " " and cells[:1] == ["#"] else cells, is_marked))
        elif not is_marked:
            sample.append((number, cells))
        if len(sample) > SAMPLE_ROWS:
            break
    if not sample:
        for number, cells, _ in above[:1]:
            if headers.other_kind(cells, kind):
                raise InputError(f"{file.path} line {number} is a header of {unknown_names(kind, cells, ())}")
        return Layout(list(range(width)), width)
    (number, first), below = sample[0], [cells for _, cells in sample[1:]]
    # NumPy and SNAP write the header as a comment. Between spaces, a longer one is prose.
    for line_above, cells, _ in above[::-1] if not headers.named(kind, first) else ():
        fits = len(cells) == len(first) if separator == " " else len(cells) >= len(first)
        if fits and headers.named(kind, cells):
            number, first, below = line_above, cells, [first, *below]
            break
    if layout := _header(kind, file, number, first, below):
        for line_above, _, is_marked in above:
            if line_above < number:
                file.left_out[COMMENTS if is_marked else "lines above the header"] += 1
        return layout
    return Layout(list(range(width)), width)


def of_names(kind: str, file: Input, names: Sequence[str], values: Sequence[object]) -> Layout | None:
    """Returns the layout of rows whose columns have these names, or None if the names are unknown."""
    order = headers.named(kind, names, values) or headers.numbered(names)
    if not order or len(order) != len(headers.titles(kind)):
        return None
    if others := [name for at, name in enumerate(names) if at not in order and not headers.is_index(name)]:
        file.left_out[f"other columns ({listed(others)})"] = len(others)
    return Layout(order, len(names), names)


def unknown_names(kind: str, names: Sequence[str], values: Sequence[object]) -> str:
    """Returns the end of a message: what a table with these names looks like, and what is needed."""
    wanted = headers.titles(kind)
    message = f"{len(names)} columns ({listed(names)}), and `load {kind}` needs {', '.join(wanted)}."
    if any(map(headers.is_direction, names, values)):
        message += " The type is Gephi's direction of an edge, which is no relation."
    wide = "`load table FILE --key COLUMN`"
    if other := headers.other_kind(names, kind):
        message += f" It looks like a table of {other}: use `load {other}`, or rename the columns."
        is_wide = kind == "triples" and len(names) > 2
        return f"{message} If it has a row for each thing, use {wide}." if is_wide else message
    if kind == "triples":
        message += f" It looks like a table with a column for each attribute. Use {wide}, or"
        return f"{message} rename the columns if they do hold facts."
    return f"{message} Rename the columns that hold them."


def _header(kind: str, file: Input, number: int, first: list[str], below: list[list[str]]) -> Layout | None:
    """Returns the layout that a row gives if it is a header, and None if it is data."""
    wanted, values = headers.titles(kind), below[0] if below else []
    is_header, verdict = bool(headers.named(kind, first)), "no"
    if not is_header:
        if not headers.numbered(first, starts=[0]):
            verdict = headers.looks_like_header(kind, first, below)
        elif headers.shares_shape(first, below):
            verdict = "perhaps"
        else:
            is_header = True
    if is_header and (layout := of_names(kind, file, first, values)):
        return layout._replace(header_line=number)
    if is_header or verdict == "surely":
        raise InputError(
            f"{file.path} line {number} is a header of {unknown_names(kind, first, values)} "
            f'If the line is data, put the header "{",".join(wanted)}" above it, with the same separator.'
        )
    if verdict == "perhaps" and len(first) == len(wanted):
        file.doubt(
            number,
            f"The row {listed(first)} was taken as data, and may be a header. "
            f'If it is one, rename the columns to "{",".join(wanted)}" and load again with --replace.',
        )
    return None


def listed(names: Sequence[str], most: int = 8) -> str:
    """Returns the first names of columns, for a message."""
    return ", ".join(name[:40] for name in names[:most]) + (", …" if len(names) > most else "")
