"""Reads RDF. Formats with one statement on each line are parsed on all cores, and Turtle on one."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import count
from typing import Any

import pyoxigraph

from sensegraph.errors import InputError
from sensegraph.loaders import freebase_lines
from sensegraph.loaders.files import NOT_TEXT, BadLine, Block, InputFile, is_text, try_parse
from sensegraph.loaders.statements import KNOWN, RdfRecord, Statement, Vocabulary

Syntax = Callable[[str, Vocabulary], Iterator[Statement]]
"""A parser for a format that has one statement on each line."""

_TERM = r"(?:<[^<>\s]*>|_:\S+)"
_N_TRIPLES = re.compile(rf'{_TERM}\s*<[^<>\s]*>\s*(?:{_TERM}|".*"[^"\s]*)(?:\s*{_TERM})?\s*\.(?:\s*#.*)?')
_TURTLE = re.compile(r"@(prefix|base)\s|PREFIX\s+[\w-]*:\s*<|BASE\s+<")
_ANONYMOUS = re.compile(r"_:[0-9a-f]{24,32}")
_PLACE = re.compile(r"^Parser error (?:at|between) line \d+[^:]*: ")


def is_rdf(file: InputFile) -> bool:
    return _syntax(file) is not None or bool(_TURTLE.match(file.beginning()))


def read_rdf(file: InputFile, language: str = "en") -> Iterator[RdfRecord]:
    """Yields the file's triples, names, titles and mediators. Names and titles are those in `language`."""
    has_names = bool(re.search(r"type[./]object[./]name", file.sample))
    syntax = _syntax(file)
    if syntax in (_n_triples, None):
        subjects = re.findall(r"^\s*<([^<>\s]*)>", file.sample, re.MULTILINE) or _turtle_subjects(file.sample)
        known = any(map(KNOWN.match, subjects))
    else:
        known = True
    vocabulary = Vocabulary(language.lower(), file.path.name, known, has_names)
    if syntax is None:
        return _read_turtle(file, vocabulary)
    return file.parse_chunks(partial(_records, syntax, vocabulary), _whole_subjects(file.blocks()))


def _syntax(file: InputFile) -> Syntax | None:
    """Returns the parser for the file, or None if it does not have one statement on each line."""
    if freebase_lines.is_rdf(file.sample):
        return freebase_lines.rdf_statements
    if freebase_lines.is_quads(file.sample):
        return freebase_lines.quad_statements
    return _n_triples if _N_TRIPLES.fullmatch(file.beginning()[:10_000]) else None


def _whole_subjects(blocks: Iterator[Block]) -> Iterator[Block]:
    """Cuts the blocks anew so that a subject's statements stay together.

    The lines of each block's last subject move to the next block, unless they are the whole block.
    """
    carried = ""
    for number, text in blocks:
        number, text = number - carried.count("\n"), carried + text
        last = text[text.rfind("\n", 0, -1) + 1 :]
        subject = re.match(r"\S*\s?", last)
        cut = text.find(f"\n{subject[0]}") + 1 if subject and not text.startswith(subject[0]) else 0
        text, carried = (text[:cut], text[cut:]) if cut else (text, "")
        yield Block(number, text)
    if carried:
        yield Block(number + text.count("\n"), carried)


def _records(syntax: Syntax, vocabulary: Vocabulary, block: Block) -> list[RdfRecord | BadLine]:
    """Parses a block. If that fails, it finds the bad lines one by one and parses the rest without them."""

    def parse_text(text: str) -> list[RdfRecord]:
        if not is_text(text):
            raise ValueError(NOT_TEXT)
        return list(vocabulary.records(syntax(text, vocabulary)))

    try:
        return [*parse_text(block.text)]
    except ValueError:
        bad = {each.line: each for each in try_parse(block.lines(), parse_text) if isinstance(each, BadLine)}
        return [*bad.values(), *parse_text("\n".join(line for at, line in block.lines() if at not in bad))]


def _n_triples(text: str, _: Vocabulary) -> Iterator[Statement]:
    try:
        yield from map(_statement, pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_QUADS, lenient=True))
    except SyntaxError as error:
        raise ValueError(_reason(error)) from error


def _turtle_subjects(sample: str) -> Iterator[str]:
    try:
        for quad in pyoxigraph.parse(
            sample.encode(errors="replace"), pyoxigraph.RdfFormat.TURTLE, lenient=True
        ):
            yield _statement(quad)[0]
    except SyntaxError:  # The sample may end in the middle of a statement.
        return


def _read_turtle(file: InputFile, vocabulary: Vocabulary) -> Iterator[RdfRecord]:
    # The parser names an anonymous node at random. A second load must name it as the first did.
    numbers = count()
    numbered = lru_cache(1 << 16)(lambda _: f"_:[{next(numbers)}]")

    def statements(quads: Iterator[Any]) -> Iterator[Statement]:
        for subject, predicate, value, language in map(_statement, quads):
            ends = [numbered(each) if _ANONYMOUS.fullmatch(each) else each for each in (subject, value)]
            yield ends[0], predicate, ends[1], language

    with file.text() as text:
        try:
            yield from vocabulary.records(
                statements(pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE, lenient=True))
            )
        except SyntaxError as error:  # This cannot be skipped: nothing marks the next statement.
            raise InputError(f"{file.path} line {error.lineno}: {_reason(error)}.") from error
        except (ValueError, MemoryError) as error:
            raise InputError(f"{file.path} before byte {file.position:,}: {error}.") from error


def _statement(quad: Any) -> Statement:
    value = quad.object
    if type(value) is pyoxigraph.Literal:
        return _term(quad.subject), quad.predicate.value, value.value, value.language or ""
    return _term(quad.subject), quad.predicate.value, _term(value), None


def _term(node: Any) -> str:
    return node.value if type(node) is pyoxigraph.NamedNode else str(node)


def _reason(error: SyntaxError) -> str:
    return f"this is not RDF ({_PLACE.sub('', error.msg)[:200]})"
