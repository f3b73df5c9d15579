"""Parses the Freebase dumps that have one statement on each line: N-Triples, the `ns:` form and quads.

They get a parser of their own because they are not valid RDF throughout, and because most of their lines can
be skipped by looking at the predicate alone.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

from sensegraph.loaders.statements import (
    FREEBASE,
    FREEBASE_KEY,
    RDFS,
    Statement,
    Vocabulary,
    joined_surrogates,
)

_TERM = r"<[^<>\s]*+>|[\w-]*+:\S*"
_LINE = re.compile(
    rf"^[ \t]*+(?:(?:@prefix|#).*|({_TERM})[ \t]++({_TERM})[ \t]++"
    r'(<[^<>\s]*+>|[^<"\s]\S*?|".*"(?:@[\w-]++|\^\^[^"\s]+?)?)[ \t]*+\.[ \t]*+|(.*))$',
    re.MULTILINE,
)
_PREFIXES = {"ns": FREEBASE, "key": FREEBASE_KEY, "rdfs": RDFS}
_ESCAPE = re.compile(r"\\(?:U([0-9A-Fa-f]{8})|x([0-9A-Fa-f]{2})|u[0-9A-Fa-f]{4}|.)")
_QUAD = re.compile(r"^/[mg]/\w+\t/[\w/]+\t(?:/lang/[\w-]+|/wikipedia/\w+|)\t.", re.MULTILINE)


def is_rdf(sample: str) -> bool:
    """Returns whether the sample is one of Freebase's RDF dumps.

    Real Turtle is not, since it continues a statement after a `;` or a `,`.
    """
    first = re.search(r"^(?!@prefix|#)[ \t]*+(\S.*)", sample, re.MULTILINE)
    if not first or not first[1].rstrip().endswith("."):
        return False
    if first[1].startswith(f"<{FREEBASE}"):
        return True
    whole_lines = re.sub(r'"(?:[^"\\\n]|\\.)*+"?', "", sample.rpartition("\n")[0])
    is_ours = FREEBASE in sample or "@prefix" not in sample
    return first[1].startswith("ns:") and is_ours and not re.search(r"[;,]\s", whole_lines + "\n")


def is_quads(sample: str) -> bool:
    """Returns whether the sample is in Freebase's older format of four tab-separated columns."""
    return bool(_QUAD.search(sample) or re.match(r"(?:/[mg]/\w+\t/[\w/]+\t/[\w/]+\t\n){3}", sample))


def rdf_statements(text: str, vocabulary: Vocabulary) -> Iterator[Statement]:
    """Yields the statements whose predicate the vocabulary uses. Raises ValueError for a bad line."""
    for subject, predicate, value, bad in _LINE.findall(text):
        if bad:
            raise ValueError("expected an RDF statement (subject, predicate, object and a full stop)")
        if subject and vocabulary.role(predicate := _predicate(predicate)):
            if value[0] == '"':
                literal, _, tag = value[1:].rpartition('"')
                yield _iri(subject), predicate, _unescaped(literal), tag[1:] if tag[:1] == "@" else ""
            else:
                yield _iri(subject), predicate, _iri(value), None


def quad_statements(text: str, vocabulary: Vocabulary) -> Iterator[Statement]:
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
        return term[1:-1]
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
