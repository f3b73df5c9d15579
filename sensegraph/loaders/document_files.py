"""Reads a user's documents for `load documents`: text and Markdown files, JSON, tables, and folders of them.

Prose can look like a table, so unlike the other readers this one goes by the ending of a file's name.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from sensegraph.core import keys
from sensegraph.core.entity_kinds import DOCUMENT
from sensegraph.core.records import MAX_DOCUMENT_LENGTH, Article, Record
from sensegraph.core.spill import DiskSet
from sensegraph.errors import InputError, WriteError
from sensegraph.loaders import markdown, rows
from sensegraph.loaders.files import NOT_TEXT, InputFile, is_text
from sensegraph.loaders.outcomes import BadLineError
from sensegraph.loaders.record_input import NamedOrigin, RecordInput
from sensegraph.loaders.rows import InputRows
from sensegraph.loaders.tables import named_columns
from sensegraph.loaders.tables.named_columns import NamedRow

PLAIN, MARKDOWN = (".txt", ".text", ".rst"), (".md", ".markdown")
TABLES = (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
NOT_READ = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".xml", ".xls", ".xlsx", ".pptx")
TEXT_COLUMNS = ("text", "content", "body", "page_content", "description", "abstract")
ID_COLUMNS, NAME_COLUMNS = ("id", "_id", "doc_id", "document_id"), ("title", "name", "subject")
NAME_LENGTH = 60
"""A document without a title is named by so many of its first characters."""
TOO_LONG = f"the document has over {MAX_DOCUMENT_LENGTH:,} characters; split it"


@dataclass(frozen=True)
class DocumentOptions:
    """The options of `load documents`. `Graph.load` describes them."""

    key: str | None = None
    name: str | None = None
    columns: Sequence[str] = ()
    source: str | None = None
    language: str = "en"


class DocumentFiles(RecordInput):
    """The documents of one file, folder or iterable, as articles that have no anchors yet."""

    types = (Article,)

    def __init__(
        self,
        given: InputFile | InputRows | Path,
        options: DocumentOptions,
        seen: DiskSet,
        on_bad_line: Callable[[BadLineError], None] | None,
    ) -> None:
        """A path is a folder. `seen` is shared by the inputs of one load, which must not repeat an id."""
        super().__init__(on_bad_line)
        self._given, self._options, self._seen = given, options, seen
        if isinstance(given, Path):
            self._files = list(self._listed(given))
            size = sum(path.stat().st_size for path in self._files)
            self.path = NamedOrigin(str(given), given.resolve().name, size)
        else:
            self.path, self.is_rows = given.path, given.is_rows
        self._source = self.path.name if options.source is None else options.source

    def records(self) -> Iterator[Record]:
        if not isinstance(given := self._given, Path):
            for article in self._of_file(given, ""):
                self.position = given.position
                yield article
            return
        for path in self._files:
            file, done = InputFile(path, self._on_bad_line), self.position
            try:
                for article in self._of_file(file, path.relative_to(given).as_posix()):
                    self.position = done + file.position
                    yield article
            except (BadLineError, WriteError):
                raise
            except InputError as error:
                self._reject_file(str(error))
            self.position = done + file.path.size

    def _listed(self, folder: Path) -> Iterator[Path]:
        """Yields the files that can be read, in order, and counts the others. Hidden ones do not count."""

        def fail(error: OSError) -> None:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error

        for parent, folders, names in os.walk(folder, onerror=fail):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
                if (suffix := _suffix(path.name)) in (*PLAIN, *MARKDOWN, *TABLES) and path.is_file():
                    yield path
                else:
                    self.left_out[f"files that are not read ({suffix or 'no ending'})"] += 1

    def _of_file(self, file: InputFile | InputRows, place: str) -> Iterator[Article]:
        """`place` is the file's path inside the folder, or "" for a file that was named itself."""
        self.follow(file)
        suffix = _suffix(file.path.name)
        if suffix in NOT_READ:
            raise InputError(f"{file.path} is a {suffix} file. Save it as plain text or Markdown first.")
        if isinstance(file, InputRows) or self._is_table(file, suffix):
            yield from self._of_table(file, f"{place}/" if place else "")
            return
        with file.text() as stream:
            text = stream.read(MAX_DOCUMENT_LENGTH + 1)
        try:
            title = None
            if suffix in MARKDOWN and len(text) <= MAX_DOCUMENT_LENGTH:
                title, text = markdown.plain_text(text)
            id = place or ("" if self._source == file.path.name else file.path.name)
            yield from self._articles(id, title or file.path.name.partition(".")[0], text)
        except ValueError as error:
            self._reject_file(f"{file.path}: {error}.")

    def _is_table(self, file: InputFile, suffix: str) -> bool:
        if suffix in (*PLAIN, *MARKDOWN):
            return False
        return (
            suffix in TABLES or file.is_parquet or named_columns.is_json(file) or bool(self._options.columns)
        )

    def _of_table(self, file: InputFile | InputRows, place: str) -> Iterator[Article]:
        options = self._options
        named = [*options.columns, *filter(None, (options.key, options.name))]
        for row in named_columns.read(file, tuple(options.columns) or TEXT_COLUMNS, "--columns"):
            self.unit = file.unit
            lacking = [each for each in named if named_columns.position(row.names, each) is None]
            if lacking and named_columns.has_header(file):
                raise InputError(named_columns.no_column(file, lacking[0], row.names))
            try:
                id, name, text = self._fields(row)
                yield from self._articles(place + id, name, text)
            except ValueError as error:
                file.reject(row.number, str(error))

    def _fields(self, row: NamedRow) -> tuple[str, str, str]:
        """Returns a row's id, title and text. Without an id of its own, it gets a hash of the other two."""
        options = self._options
        cells = [row.get(each) for each in options.columns] or [row.get(*TEXT_COLUMNS)]
        text = "\n\n".join(filter(None, (_text(cell, "text") for cell in cells)))
        name = _text(row.get(*([options.name] if options.name else NAME_COLUMNS)), "title").strip()
        id = _text(row.get(*([options.key] if options.key else ID_COLUMNS)), "id").strip()
        if options.key and text and not id:
            raise ValueError(f'the "{options.key}" is missing')
        hashed = hashlib.sha256(f"{name}\n{text}".encode(errors="replace")).hexdigest()[:16]
        return id or hashed, name, text

    def _articles(self, id: str, name: str, text: str) -> list[Article]:
        """Returns the document as an article, unless it is empty or has been read before."""
        if len(text) > MAX_DOCUMENT_LENGTH:
            raise ValueError(TOO_LONG)
        if not is_text(text + name):
            raise ValueError(NOT_TEXT)
        if not text.strip():
            self.left_out["empty documents"] += 1
            return []
        title = keys.document_title(f"{self._source}/{id}" if id else self._source)
        content = hashlib.sha256(f"{name}\n{text}".encode()).hexdigest()[:32]
        if (title, content) in self._seen:
            self.left_out["repeated documents"] += 1
            return []
        if (title,) in self._seen:
            raise ValueError(
                f'another document has the id "{title.removeprefix(keys.DOCUMENT_PREFIX)}"; give each file '
                "its own --source, or name a column of distinct ids with --key"
            )
        self._seen.update([(title,), (title, content)])
        name = " ".join(name.split())[: keys.MAX_LENGTH] or " ".join(text[:1000].split())[:NAME_LENGTH]
        return [Article(title, text, (), (), kind=DOCUMENT, language=self._options.language, name=name)]

    def _reject_file(self, message: str) -> None:
        self.unit = "file"
        self.reject_whole(message)


def _suffix(name: str) -> str:
    """Returns the ending of a file's name in lower case, behind that of any compression."""
    path = PurePosixPath(name.lower())
    return (PurePosixPath(path.stem) if path.suffix in COMPRESSED else path).suffix


def _text(value: Any, what: str) -> str:
    """Returns a cell as text. A text keeps its spaces, so that offsets into it stay true."""
    value = rows.plain(value)
    return value if isinstance(value, str) else "" if value is None else rows.cell(value, what)
