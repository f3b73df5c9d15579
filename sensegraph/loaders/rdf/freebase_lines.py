"""Parses the Freebase dumps that have one statement on each line: N-Triples, the `ns:` form and quads.

They get a parser of their own because they are not valid RDF throughout, and because most of their lines can
be skipped by looking at the predicate alone.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from sensegraph.loaders.rdf import n_triples, omissions
from sensegraph.loaders.rdf.statements import Statement, joined_surrogates
from sensegraph.loaders.rdf.vocabularies import FREEBASE, FREEBASE_KEY, OWL, RDF, RDFS, role_of

_TERM = r"<[^<>\s]*+>|[\w-]*+:\S*"
_LINE = re.compile(
    rf"^[ \t]*+(?:(?:@prefix|#).*|({_TERM})[ \t]++({_TERM})[ \t]++"
    r'(<[^<>\s]*+>|[^<"\s]\S*?|".*"(?:@[\w-]++|\^\^[^"\s]+?)?)[ \t]*+\.[ \t]*+|(.*))$',
    re.MULTILINE,
)
_PREFIXES = {"ns": FREEBASE, "key": FREEBASE_KEY, "owl": OWL, "rdf": RDF, "rdfs": RDFS}
_DECLARATION = re.compile(r"^[ \t]*+@prefix[ \t]++([\w-]*+):[ \t]*+<([^<>\s]*+)>", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:U([0-9A-Fa-f]{8})|x([0-9A-Fa-f]{2})|u[0-9A-Fa-f]{4}|.)")
_QUAD = re.compile(r"^/[mg]/\w+\t/[\w/]+\t(?:/lang/[\w-]+|/wikipedia/\w+|)\t.", re.MULTILINE)


def is_ns_form(sample: str) -> bool:
    """Returns whether the sample is one of the dumps whose terms are written as `ns:m.02mjmr`.

    Real Turtle is not, since it continues a statement after a `;` or a `,`, or has prefixes of its own.
    """
    first = re.search(r"^(?!@prefix|#)[ \t]*+(\S.*)", sample, re.MULTILINE)
    if not first or not first[1].rstrip().endswith("."):
        return False
    if any(prefix != "xsd" and _PREFIXES.get(prefix) != iri for prefix, iri in _DECLARATION.findall(sample)):
        return False
    whole_lines = re.sub(r'"(?:[^"\\\n]|\\.)*+"?', "", sample.rpartition("\n")[0])
    return first[1].startswith("ns:") and not re.search(r"[;,]\s", whole_lines + "\n")


def is_n_triples(beginning: str) -> bool:
    """Returns whether a file's first statement is as those of the last dump, which is in N-Triples."""
    return beginning.startswith(f"<{FREEBASE}") and beginning.endswith(".")


def is_quads(sample: str) -> bool:
    """Returns whether the sample is in Freebase's older format of four tab-separated columns."""
    return bool(_QUAD.search(sample) or re.match(r"(?:/[mg]/\w+\t/[\w/]+\t/[\w/]+\t\n){3}", sample))


def rdf_statements(text: str, language: str, left_out: Counter[str]) -> Iterator[Statement]:
    """Yields the statements that may give a record, and counts the rest. Raises ValueError for a bad line."""
    literals = bookkeeping = 0
    for subject, predicate, value, other in _LINE.findall(text):
        if other:  # The file may be a user's, with named graphs or comments.
            yield from n_triples.statements(other, language, left_out)
        elif subject:
            role = role_of(predicate := _predicate(predicate), language)
            if value[0] == '"' and (role in ("name", "title") or (role == "key" and "_title/" in value)):
                literal, _, tag = value[1:].rpartition('"')
                yield _iri(subject), predicate, _unescaped(literal), tag[1:] if tag[:1] == "@" else ""
            elif value[0] == '"' or (value[0] != "<" and ":" not in value):
                literals += 1
            elif role == "bookkeeping":
                bookkeeping += 1
            else:
                yield _iri(subject), predicate, _iri(value), None
    left_out.update({omissions.LITERALS: literals, omissions.BOOKKEEPING: bookkeeping})


def quad_statements(text: str, language: str, left_out: Counter[str]) -> Iterator[Statement]:
    """Yields a statement for each quad. Raises ValueError for a bad line.

    A quad is a source, a property, a destination and a value. One of the last two may be empty.
    """
    for line in text.split("\n"):
        if line.strip()[:1] in ("", "#"):
            continue
        cells = [*line.split("\t", 3), ""]
        if len(cells) < 4 or not (cells[0].startswith("/") and cells[1].startswith("/")):
            raise ValueError("expected a quad (source, property, destination and value)")
        subject, predicate, destination, value = *map(_of_id, cells[:2]), *cells[2:4]
        if predicate == f"{FREEBASE}type.object.key":
            yield subject, predicate, f"{destination}/{value}", ""
        elif value:
            yield subject, predicate, re.sub(r"\\[tn]", " ", value), destination.removeprefix("/lang/")
        else:
            yield subject, predicate, _of_id(destination), None


def _of_id(id: str) -> str:
    return FREEBASE + id[1:].replace("/", ".")


def _iri(term: str) -> str:
    if term[0] == "<":
        return _unescaped(term[1:-1]) if "\\u" in term or "\\U" in term else term[1:-1]
    prefix, _, rest = term.partition(":")
    return _PREFIXES[prefix] + rest if prefix in _PREFIXES else term


_predicate = lru_cache(1 << 16)(_iri)


def _unescaped(literal: str) -> str:
    """Decodes the escapes of N-Triples, which are those of JSON and a few more."""

    def unescape(escape: re.Match[str]) -> str:
        if code := escape[1] or escape[2]:
            return chr(min(int(code, 16), 0x110000))
        return "'" if escape[0] == "\\'" else str(json.loads(f'"{escape[0]}"'))

    return joined_surrogates(_ESCAPE.sub(unescape, literal)) if "\\" in literal else literal
