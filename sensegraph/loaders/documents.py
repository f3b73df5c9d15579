"""Reads documents for the linker, from JSON Lines or from plain text with one document on each line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sensegraph.core import keys
from sensegraph.core.records import Document, checked_document
from sensegraph.errors import InputError
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.json_lines import field, holds_json, parse, span


def read_documents(file: InputFile) -> Iterator[tuple[int, Document]]:
    """Yields (line number, document). A line of JSON has a "text", and may have a "title" and "spans"."""
    is_json = holds_json(file)
    read = _document if is_json else checked_document
    lines = ((line[0], line) for line in file.lines(comments=is_json))
    return file.parsed(lines, lambda line: (line[0], read(line[1])))


def read_labelled(paths: Iterable[Path]) -> list[Document]:
    """Reads documents whose anchors give the right entities, for training or evaluating the linker.

    A line has a "text" and "anchors", as an article does. It may also have "candidates", which holds a list
    of titles for each anchor.
    """
    documents = []
    for file in map(InputFile, paths):
        found = list(file.parsed(file.lines(), _labelled))
        if not any(document.targets for document in found):
            raise InputError(f"{file.path} holds no labelled mentions.")
        documents += found
    return documents


def _document(line: str) -> Document:
    fields = parse(line, '"text"')
    spans = None if fields.get("spans") is None else field(fields, "spans", list)
    return checked_document(field(fields, "text", str), spans)._replace(title=_title(fields))


def _labelled(line: str) -> Document:
    fields = parse(line, '"text" and "anchors"')
    text = checked_document(field(fields, "text", str)).text
    anchors = [span(each, len(text), "anchor", "target") for each in field(fields, "anchors", list)]
    order = sorted(range(len(anchors)), key=anchors.__getitem__)
    candidates = None
    if fields.get("candidates") is not None:
        lists = field(fields, "candidates", list)
        if len(lists) != len(anchors) or not all(
            isinstance(titles, list) and all(isinstance(title, str) for title in titles) for titles in lists
        ):
            raise ValueError(
                f'"candidates" must hold a list of titles for each of the {len(anchors)} anchors'
            )
        candidates = [list(map(_key, lists[at])) for at in order]
    spans, targets = [anchors[at][:2] for at in order], [_key(anchors[at][2]) for at in order]
    return Document(text, spans, targets, candidates, _title(fields))


def _title(fields: dict[str, Any]) -> str | None:
    return None if fields.get("title") is None else field(fields, "title", str)


def _key(written: str) -> str:
    """Returns the key of an anchor's target, which is a title unless it is a mid or a `wiki:` key."""
    if keys.is_mid(written) or written.startswith(keys.TITLE_PREFIX):
        return keys.key(written)
    return keys.of_title(keys.title(written))
