"""Chooses the reader for a file, from the kind of data asked for and from how the file begins."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from sensegraph.core.columns import Columns
from sensegraph.core.records import (
    Alias,
    Article,
    Link,
    Mediator,
    Name,
    Record,
    Redirect,
    Sentence,
    Title,
    Triple,
)
from sensegraph.errors import InputError
from sensegraph.loaders import (
    articles_jsonl,
    enterprise_json,
    json_array,
    mediawiki_xml,
    rdf,
    sentences_jsonl,
    tables,
)
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.rdf import wikidata_json
from sensegraph.loaders.record_input import RecordInput
from sensegraph.loaders.rows import InputRows

if TYPE_CHECKING:
    from sensegraph.loaders.link_tables import LinkTables

RECORDS: dict[str, type[Record]] = {
    "wikipedia": Article,
    "links": Link,
    "redirects": Redirect,
    "triples": Triple,
    "names": Name,
    "aliases": Alias,
    "titles": Title,
    "sentences": Sentence,
}
"""The type of record that each kind of `load` is mainly about."""

XML, RDF, WIKIDATA, ENTERPRISE = "XML", "RDF", "Wikidata's JSON", "Wikimedia Enterprise's JSON"
_PAGE_READERS: dict[tuple[str, str], Callable[[InputFile], Iterator[Record]]] = {
    (XML, "triples"): mediawiki_xml.read_infobox_triples,
    (ENTERPRISE, "triples"): enterprise_json.read_infobox_triples,
    (ENTERPRISE, "titles"): enterprise_json.read_titles,
}
"""The reader for each kind of `load`, besides "wikipedia", that a dump of wiki pages can serve."""
_SQL_STATEMENT = r"(?:DROP|CREATE) TABLE (?:IF (?:NOT )?EXISTS )?(?:`\w+`|\w+\s*[(;])|INSERT INTO `\w+`"
_SQL_START = re.compile(rf"(?:\s++|--.*+\n)*?(?:-- (?:MySQL|MariaDB) dump|/\*M?!\d|{_SQL_STATEMENT})")

Readable: TypeAlias = "InputFile | InputRows | LinkTables | RecordInput"


def grouped(kind: str, files: Sequence[InputFile | InputRows | RecordInput]) -> list[Readable]:
    """Returns the inputs to `read`. The SQL dumps of `load links` become one, since they are read together.

    Raises InputError if one of those is missing, empty, given twice or of another table.
    """
    dumps = [each for each in files if kind == "links" and isinstance(each, InputFile) and _is_sql(each)]
    others: list[Readable] = [each for each in files if each not in dumps]
    for each in others if dumps else ():
        if isinstance(each, InputFile) and not each.is_parquet and not each.sample:
            raise InputError(f"{each.path} is empty. If it is an SQL dump, download it again.")
    return [_link_tables(dumps), *others] if dumps else others


def read(kind: str, file: Readable, language: str = "en", links_only: bool = False) -> Iterator[Record]:
    """Returns the file's records, and raises InputError if its format cannot hold this kind of data.

    With `links_only`, articles have no text and no anchors.
    """
    if not isinstance(file, InputFile | InputRows):
        return file.records()
    if isinstance(file, InputFile) and _is_sql(file):
        if kind == "links":
            return _link_tables([file]).records()  # This raises the error that names the missing tables.
        raise InputError(f"{file.path} is an SQL dump, which only `load links` reads.")
    if isinstance(file, InputFile) and (format := _dump_format(file)):
        return _read_dump(kind, file, format, language, links_only)
    if kind == "wikipedia":
        return articles_jsonl.read_articles(file, language, links_only)
    if kind == "sentences":
        return sentences_jsonl.read_sentences(file)
    if isinstance(file, InputFile) and _is_json(file):
        likely = "wikipedia" if '"title"' in file.sample.lower() else "sentences"
        raise _wrong_kind(file, "JSON", kind, likely, *["table FILE --key FIELD"] * (kind == "triples"))
    table: tables.Table[Record] = getattr(tables, kind.upper())
    return table.read(file)


def read_columns(
    kind: str, file: Readable, language: str = "en", links_only: bool = False
) -> Iterator[Record | Columns]:
    """Does what `read` does, but gives links and triples as `Columns` where the reader has them so."""
    if isinstance(file, RecordInput):
        return file.records()
    if not isinstance(file, InputFile | InputRows):
        return file.columns()
    records = read(kind, file, language, links_only)  # This checks the format, and reads nothing yet.
    if kind in ("triples", "links") and isinstance(file, InputFile) and not _dump_format(file):
        return (tables.TRIPLES if kind == "triples" else tables.LINKS).read_columns(file)
    return records


def record_types(kind: str, file: Readable) -> set[type[Record]]:
    """Returns the types of record that `read` can find in this format, even if this file has none."""
    if isinstance(file, RecordInput):
        return set(file.types)
    if not isinstance(file, InputFile | InputRows):
        return {Link, Redirect}
    format = _dump_format(file) if isinstance(file, InputFile) else None
    if kind == "wikipedia" and format in (XML, ENTERPRISE):
        return {Article, Redirect}
    if kind == "triples" and format == RDF:
        return {Triple, Name, Title, Mediator}
    if kind == "triples" and format == WIKIDATA:
        return {Triple, Name, Title}
    return {RECORDS[kind]}


def _dump_format(file: InputFile) -> str | None:
    """Returns the name of the file's format, if it is one that holds several kinds of data."""
    if file.is_parquet:
        return None
    if mediawiki_xml.is_xml(file.beginning()):
        return XML
    if enterprise_json.is_enterprise(file):
        return ENTERPRISE
    if wikidata_json.is_wikidata(file):
        return WIKIDATA
    return RDF if rdf.is_rdf(file) else None


def _is_sql(file: InputFile) -> bool:
    return not file.is_parquet and _SQL_START.match(file.sample) is not None


def _link_tables(dumps: Sequence[InputFile]) -> "LinkTables":
    from sensegraph.loaders.link_tables import LinkTables  # A small load should not pay for Arrow.

    return LinkTables(dumps)


def _is_json(file: InputFile) -> bool:
    return not file.is_parquet and (file.beginning().startswith('{"') or json_array.is_array(file))


def _read_dump(kind: str, file: InputFile, format: str, language: str, links_only: bool) -> Iterator[Record]:
    if format in (XML, ENTERPRISE):
        if kind == "wikipedia":
            read_pages = mediawiki_xml.read_pages if format == XML else enterprise_json.read_pages
            return read_pages(file, links_only)
        if reader := _PAGE_READERS.get((format, kind)):
            return reader(file)
        raise _wrong_kind(file, format, kind, "wikipedia --links-only" if kind == "links" else "wikipedia")
    if kind not in ("triples", "names", "titles"):
        raise _wrong_kind(file, format, kind, "triples")
    records = rdf.read_rdf(file, language) if format == RDF else wikidata_json.read_entities(file, language)
    return records if kind == "triples" else _only(RECORDS[kind], records, file)


def _only(wanted: type[Record], records: Iterator[Record], file: InputFile) -> Iterator[Record]:
    """Yields the records of one type, and counts the others as left out."""
    for record in records:
        if isinstance(record, wanted):
            yield record
        else:
            file.left_out[f"{type(record).__name__.lower()}s, which `load triples` takes"] += 1


def _wrong_kind(file: InputFile, format: str, kind: str, *likely: str) -> InputError:
    commands = " or ".join(f"`load {each}`" for each in likely)
    return InputError(f"{file.path} is {format}, which holds no {kind}. Did you mean {commands}?")
