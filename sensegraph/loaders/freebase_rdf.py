"""Freebase's RDF dump: facts between mids, English names, and English Wikipedia titles."""

import json
import re
from collections.abc import Iterator

from sensegraph import keys
from sensegraph.loaders.files import InputFile
from sensegraph.records import Name, Title, Triple

_STATEMENT = re.compile(
    r'\s*(<[^>]*>|_:\S+)\s+(<[^>]*>)\s+(<[^>]*>|_:\S+|".*"(?:@[\w-]+|\^\^<[^>]*>)?)\s*\.\s*'
)
_NAMESPACE = "<http://rdf.freebase.com/ns/"
_NAME = f"{_NAMESPACE}type.object.name>"
_TITLE = "<http://rdf.freebase.com/key/wikipedia.en_title>"
# These domains describe the database (types, keys, web pages, reviews), not the world.
_BOOKKEEPING = tuple(
    f"{_NAMESPACE}{domain}." for domain in ("type", "common", "freebase", "kg", "dataworld", "pipeline")
)
_KEY_ESCAPE = re.compile(r"\$([0-9A-F]{4})")
_LITERAL_ESCAPE = re.compile(r"\\(?:U([0-9A-Fa-f]{8})|u[0-9A-Fa-f]{4}|.)")


def is_rdf(beginning: str) -> bool:
    return bool(_STATEMENT.fullmatch(beginning)) or (
        beginning.startswith(_NAMESPACE) and beginning[-1] == "."
    )


def read_rdf(file: InputFile) -> Iterator[Triple | Name | Title]:
    return file.parsed(file.lines(), _record)


def _record(line: str) -> Triple | Name | Title | None:
    statement = _STATEMENT.fullmatch(line)
    if statement is None:
        raise ValueError("expected an RDF statement (subject, predicate, object and a full stop)")
    subject, predicate, value = statement.groups()
    if not keys.is_mid(subject):
        return None
    if predicate == _NAME and value.endswith('"@en'):
        return Name(keys.key(subject), keys.checked(" ".join(_literal(value).split()), "name"))
    if predicate == _TITLE and value.startswith('"'):
        units = _KEY_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), _literal(value))
        return Title(keys.key(subject), keys.title(_join_surrogates(units)))
    if keys.is_mid(value) and predicate.startswith(_NAMESPACE) and not predicate.startswith(_BOOKKEEPING):
        return Triple(keys.key(subject), keys.relation(predicate), keys.key(value))
    return None


def _literal(value: str) -> str:
    """N-Triples' escapes are JSON's, with `\\UXXXXXXXX` and `\\'` besides."""

    def unescape(escape: re.Match[str]) -> str:
        if escape[1]:
            return chr(min(int(escape[1], 16), 0x110000))
        return "'" if escape[0] == "\\'" else str(json.loads(f'"{escape[0]}"'))

    return _join_surrogates(_LITERAL_ESCAPE.sub(unescape, value[1 : value.rindex('"')]))


def _join_surrogates(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16")
