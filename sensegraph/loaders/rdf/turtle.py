"""Reads Turtle and TriG with pyoxigraph. A statement may span several lines, so this uses one core."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import Any

import pyoxigraph

from sensegraph.errors import InputError
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.rdf import n_triples
from sensegraph.loaders.rdf.deferred import Deferred
from sensegraph.loaders.rdf.statements import RdfRecord, Statement, Vocabulary

_DIRECTIVE = re.compile(r"@(prefix|base)\s|(?i:PREFIX\s+[\w-]*:\s*<|BASE\s+<[^<>\s]*>\s*$)|BASE\s+<")
_ANONYMOUS = re.compile(r"_:[0-9a-f]{24,32}")


def is_turtle(file: InputFile) -> bool:
    """Returns whether the file begins with a directive, or its sample is Turtle and not just N-Triples."""
    if _DIRECTIVE.match(file.beginning()):
        return True
    as_lines, _ = n_triples.count_statements(file.sample, pyoxigraph.RdfFormat.N_QUADS)
    as_turtle, is_valid = n_triples.count_statements(file.sample, pyoxigraph.RdfFormat.TRIG)
    # Turtle's parser gives a statement before it finds the full stop missing, as it is in a table's row.
    return as_turtle > as_lines + (not is_valid)


def read_turtle(file: InputFile, vocabulary: Vocabulary) -> Iterator[RdfRecord | Deferred]:
    """Yields the file's records. Raises InputError at its first error."""
    with file.text() as text:
        try:
            quads = pyoxigraph.parse(text, pyoxigraph.RdfFormat.TRIG, lenient=True)
            yield from vocabulary.records(_statements(quads), file.left_out)
        except SyntaxError as error:  # This cannot be skipped: nothing marks the next statement.
            raise InputError(f"{file.path} line {error.lineno}: {n_triples.reason(error)}.") from error
        except (ValueError, MemoryError) as error:
            raise InputError(f"{file.path} before byte {file.position:,}: {error}.") from error


def _statements(quads: Iterator[Any]) -> Iterator[Statement]:
    # The parser names an anonymous node at random. A second load must name it as the first did.
    numbers = count()
    numbered = lru_cache(1 << 16)(lambda _: f"_:[{next(numbers)}]")
    for subject, predicate, value, language in map(n_triples.statement, quads):
        ends = [numbered(each) if _ANONYMOUS.fullmatch(each) else each for each in (subject, value)]
        yield ends[0], predicate, ends[1], language
