"""Reads RDF. Formats with one statement on each line are parsed on all cores, and Turtle on one."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from sensegraph.loaders.files import NOT_TEXT, Block, InputFile, is_text
from sensegraph.loaders.outcomes import BadLine, LeftOut, try_parse
from sensegraph.loaders.rdf import freebase_lines, n_triples, omissions, turtle
from sensegraph.loaders.rdf.deferred import Deferred, resolved
from sensegraph.loaders.rdf.statements import RdfRecord, Statement, Vocabulary

Syntax = Callable[[str, str, Counter[str]], Iterator[Statement]]
"""A parser for a format that has one statement on each line. It counts the statements that it skips."""
Outcome = RdfRecord | Deferred | LeftOut


def is_rdf(file: InputFile) -> bool:
    """Returns whether the file is N-Triples, N-Quads, Turtle, TriG or one of Freebase's dumps."""
    return _syntax(file) is not None or turtle.is_turtle(file)


def read_rdf(file: InputFile, language: str = "en") -> Iterator[RdfRecord]:
    """Yields the file's triples, names, titles and mediators. Names and titles are those in `language`."""
    has_names = bool(re.search(r"type[./]object[./]name", file.sample))
    vocabulary = Vocabulary(language, file.path.name, has_names)
    records: Iterator[RdfRecord | Deferred]
    if syntax := _syntax(file):
        records = file.parse_chunks(partial(_records, syntax, vocabulary), _whole_subjects(file.blocks()))
    else:
        records = turtle.read_turtle(file, vocabulary)
    return omissions.warning_of_no_names(file, language, resolved(records, file.left_out))


def _syntax(file: InputFile) -> Syntax | None:
    """Returns the parser for the file, or None if it does not have one statement on each line."""
    if freebase_lines.is_ns_form(file.sample):
        return freebase_lines.rdf_statements
    if freebase_lines.is_quads(file.sample):
        return freebase_lines.quad_statements
    if turtle.is_turtle(file):
        return None
    if freebase_lines.is_n_triples(file.beginning()):
        return freebase_lines.rdf_statements
    return n_triples.statements if n_triples.is_n_triples(file) else None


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


def _records(syntax: Syntax, vocabulary: Vocabulary, block: Block) -> list[Outcome | BadLine]:
    """Parses a block. If that fails, it finds the bad lines one by one and parses the rest without them."""

    def parse_text(text: str) -> list[Outcome]:
        if not is_text(text):
            raise ValueError(NOT_TEXT)
        left_out = Counter[str]()
        records = list(vocabulary.records(syntax(text, vocabulary.language, left_out), left_out))
        return [*records, *omissions.counts(left_out)]

    try:
        return [*parse_text(block.text)]
    except ValueError:
        bad = {each.line: each for each in try_parse(block.lines(), parse_text) if isinstance(each, BadLine)}
        return [*bad.values(), *parse_text("\n".join(line for at, line in block.lines() if at not in bad))]
