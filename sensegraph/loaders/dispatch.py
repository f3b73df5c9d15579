"""Chooses the reader for a file, from the kind of data asked for and from how the file begins."""

from collections.abc import Iterator

from sensegraph.core.records import Article, Link, Mediator, Name, Record, Redirect, Sentence, Title, Triple
from sensegraph.errors import InputError
from sensegraph.loaders import articles_jsonl, mediawiki_xml, rdf, sentences_jsonl, tables
from sensegraph.loaders.files import InputFile

RECORDS: dict[str, type[Record]] = {
    "wikipedia": Article,
    "links": Link,
    "redirects": Redirect,
    "triples": Triple,
    "names": Name,
    "titles": Title,
    "sentences": Sentence,
}
"""The type of record that each kind of `load` is mainly about."""


def read(kind: str, file: InputFile, language: str = "en") -> Iterator[Record]:
    """Returns the file's records, and raises InputError if its format cannot hold this kind of data."""
    beginning = file.beginning()
    if mediawiki_xml.is_xml(beginning):
        if kind == "wikipedia":
            return mediawiki_xml.read_pages(file)
        if kind == "triples":
            return mediawiki_xml.read_infobox_triples(file)
        raise _wrong_kind(file, "XML", kind, "wikipedia")
    if rdf.is_rdf(file):
        if kind == "triples":
            return rdf.read_rdf(file, language)
        if wanted := {"names": Name, "titles": Title}.get(kind):
            return (record for record in rdf.read_rdf(file, language) if isinstance(record, wanted))
        raise _wrong_kind(file, "RDF", kind, "triples")
    if kind == "wikipedia":
        return articles_jsonl.read_articles(file)
    if kind == "sentences":
        return sentences_jsonl.read_sentences(file)
    if beginning.startswith('{"'):
        raise _wrong_kind(file, "JSON", kind, "wikipedia" if '"title"' in beginning.lower() else "sentences")
    table: tables.Table[Record] = getattr(tables, kind.upper())
    return table.read(file)


def record_types(kind: str, file: InputFile) -> set[type[Record]]:
    """Returns the types of record that `read` can find in this format, even if this file has none."""
    if kind == "wikipedia" and mediawiki_xml.is_xml(file.beginning()):
        return {Article, Redirect}
    if kind == "triples" and rdf.is_rdf(file):
        return {Triple, Name, Title, Mediator}
    return {RECORDS[kind]}


def _wrong_kind(file: InputFile, format: str, kind: str, likely: str) -> InputError:
    return InputError(f"{file.path} is {format}, which holds no {kind}. Did you mean `load {likely}`?")
