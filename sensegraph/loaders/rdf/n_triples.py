"""Parses N-Triples and N-Quads with pyoxigraph."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyoxigraph

from sensegraph.loaders.files import InputFile
from sensegraph.loaders.rdf.statements import Statement

_TERM = r"(?:<[^<>\s]*>|_:\S+)"
_LINE = re.compile(rf'{_TERM}\s*<[^<>\s]*>\s*(?:{_TERM}|".*"[^"\s]*)(?:\s*{_TERM})?\s*\.(?:\s*#.*)?')
_PLACE = re.compile(r"^Parser error (?:at|between) line \d+[^:]*: ")
_MOST_NESTED = 1000
_LATE_TURTLE = (
    "this is Turtle, in a file that begins as N-Triples; to have all of it read as Turtle, "
    "add the first line `@prefix : <urn:x:> .`"
)


def is_n_triples(file: InputFile) -> bool:
    """Returns whether the file begins with a statement of N-Triples or N-Quads."""
    first = file.beginning()
    return (
        bool(_LINE.fullmatch(first[:10_000])) or count_statements(first, pyoxigraph.RdfFormat.N_QUADS)[0] > 0
    )


def statements(text: str, language: str, left_out: Counter[str]) -> Iterator[Statement]:
    """Yields the statements of whole lines. Raises ValueError for a bad line."""
    # Deep enough nesting overflows pyoxigraph's stack, which ends the process.
    if "<<(" in text and any(line.count("<<(") > _MOST_NESTED for line in text.split("\n")):
        raise ValueError("its triple terms are nested too deeply")
    try:
        yield from map(statement, pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_QUADS, lenient=True))
    except SyntaxError as error:
        # The `.` ends a statement that the next line would have continued.
        is_turtle = count_statements(re.sub(r"[;,]\s*+$", ".", text), pyoxigraph.RdfFormat.TURTLE)[1]
        raise ValueError(_LATE_TURTLE if is_turtle else reason(error)) from error


def count_statements(text: str, format: pyoxigraph.RdfFormat) -> tuple[int, bool]:
    """Returns how many statements come before the text's first error, and whether it has no error."""
    count = 0
    try:
        for _ in pyoxigraph.parse(text.encode(errors="replace"), format, lenient=True):
            count += 1
    except (SyntaxError, MemoryError):
        return count, False
    return count, True


def statement(quad: Any) -> Statement:
    """Returns the statement in one of pyoxigraph's quads, whatever its graph."""
    value = quad.object
    if type(value) is pyoxigraph.Literal:
        return _term(quad.subject), quad.predicate.value, value.value, value.language or ""
    return _term(quad.subject), quad.predicate.value, _term(value), None


def reason(error: SyntaxError) -> str:
    """Returns pyoxigraph's error as the reason for a bad line."""
    return f"this is not RDF ({_PLACE.sub('', error.msg)[:200]})"


def _term(node: Any) -> str:
    return node.value if type(node) is pyoxigraph.NamedNode else str(node)
