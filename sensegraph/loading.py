"""Takes records from files to the graph."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from sensegraph import keys, removing
from sensegraph.batching import batches, read_ahead
from sensegraph.errors import InputError, UsageError
from sensegraph.graph import schema
from sensegraph.graph.database import Database
from sensegraph.graph.writing import withdrawal
from sensegraph.graph.writing.batch import BATCH_WEIGHT, weight, write_batch
from sensegraph.ledger import Ledger
from sensegraph.loaders import kinds
from sensegraph.loaders.documents import read_documents
from sensegraph.loaders.files import BadLineError, InputFile
from sensegraph.loaders.json_lines import holds_json
from sensegraph.mining import plain
from sensegraph.progress import log, progress
from sensegraph.records import KINDS, Article, Page, Record
from sensegraph.results import LoadReport, MiningReport, ReplaceReport

if TYPE_CHECKING:
    from sensegraph.linking.linker import Linker

BAD_LINES_SHOWN = 10


def checked_source(name: str) -> str:
    try:
        return keys.checked(name, "source")
    except ValueError as error:
        raise UsageError(f"Give another name with --source: {error}.") from error


class Load:
    """Files are checked when this is made, so that a mistyped name costs no wait for a server."""

    def __init__(self, kind: str, paths: Sequence[Path], source: str | None, skip_bad_lines: bool) -> None:
        if kind not in KINDS:
            raise UsageError(f'There is no kind "{kind}". Choose from {", ".join(KINDS)}.')
        if not paths:
            mining = ", or pass --from-articles" if kind == "sentences" else ""
            raise UsageError(f"Name one or more files to load{mining}.")
        self._kind = kind
        self._read = self._added = self._bad = 0
        self._files = [InputFile(path, self._skip if skip_bad_lines else None) for path in paths]
        self._sources = [checked_source(path.name if source is None else source) for path in paths]
        self._records = [kinds.read(kind, file) for file in self._files]
        self._dropped: dict[str, int] = {}
        self._named, self._lenient = source is not None, skip_bad_lines

    def into(self, database: Database, linker: Callable[[], "Linker"]) -> LoadReport:
        report = self._load(database, linker, None)
        if self._kind in ("wikipedia", "redirects"):
            removing.tidy(database, [Article])
        return report

    def replacing(self, connect: Callable[[], Database], linker: Callable[[], "Linker"]) -> ReplaceReport:
        """The files become all that their sources say of this kind. Nothing goes until all are read."""
        if self._lenient:
            raise UsageError("--replace would remove what a skipped line holds. Leave out --skip-bad-lines.")
        types = {type for file in self._files for type in kinds.record_types(self._kind, file)}
        schema.create(database := connect())
        if not self._named:
            known = withdrawal.sources(database, types)
            if known and not set(known) & set(self._sources):
                raise UsageError(
                    f'The graph has nothing from "{self._sources[0]}" to replace. '
                    f"Say with --source which source the files stand for: {', '.join(known)}."
                )
        with closing(Ledger()) as seen:
            report = self._load(database, linker, seen)
            removed = sum(removing.sweep(database, each, types, seen) for each in set(self._sources))
        return ReplaceReport(report.read, report.added, report.skipped, report.bad, removed)

    def _load(self, database: Database, linker: Callable[[], "Linker"], seen: Ledger | None) -> LoadReport:
        schema.create(database)
        try:
            for file, records, source in zip(self._files, self._records, self._sources, strict=True):
                if self._kind == "sentences" and not holds_json(file):
                    self._dropped = self._dropped or dict.fromkeys(plain.RULES, 0)
                    records = plain.sentences(
                        linker(), (each for _, each in read_documents(file)), self._dropped
                    )
                self._write(database, file, records, source, seen)
        except InputError as error:
            loaded = f"{self._read:,} records were loaded." if self._read else "Nothing was loaded."
            advice = "\nFix the line and load the file again, or pass --skip-bad-lines."
            raise InputError(
                f"{error} {loaded}{advice if isinstance(error, BadLineError) else ''}"
            ) from error
        read = self._read + self._bad + sum(self._dropped.values())
        if self._dropped:
            return MiningReport(read, self._added, read - self._added, self._bad, self._dropped)
        return LoadReport(read, self._added, read - self._added, self._bad)

    def _write(
        self, database: Database, file: InputFile, records: Iterator[Record], source: str, seen: Ledger | None
    ) -> None:
        position, read_before = 0, self._read
        with progress(file.path.name, file.path.stat().st_size, "B") as advance:
            for batch in read_ahead(batches(records, BATCH_WEIGHT, weight)):
                self._added += write_batch(
                    database, batch, source, () if seen is None else _first_seen(batch, source, seen)
                )
                self._read += len(batch)
                advance(-position + (position := file.position))
        if self._read == read_before:
            why = " No sentence in it joins two entities that the linker finds." if self._dropped else ""
            raise InputError(f"{file.path} holds nothing that `load {self._kind}` can use.{why}")

    def _skip(self, error: BadLineError) -> None:
        self._bad += 1
        if self._bad <= BAD_LINES_SHOWN:
            log.warning("Skipped %s", error)


def _first_seen(batch: list[Record], source: str, seen: Ledger) -> set[str]:
    """Notes the records. Returns the titles that come for the first time: they beat an earlier load's."""
    titles = {page.title for page in batch if isinstance(page, Page) and (source, page.title) not in seen}
    seen.update(
        [*((source, title) for title in titles), *(removing.entry(record, source) for record in batch)]
    )
    return titles
