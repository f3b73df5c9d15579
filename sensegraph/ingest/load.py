"""Loads records from files into the graph."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sensegraph.core.batching import batches, look_ahead, read_ahead
from sensegraph.core.progress import log, progress
from sensegraph.core.records import KINDS, Article, Batch, Page, Record
from sensegraph.core.spill import DiskSet, disk_set
from sensegraph.errors import InputError, UsageError
from sensegraph.graph import schema
from sensegraph.graph.database import Database
from sensegraph.graph.importing import importer
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.graph.writing import retraction
from sensegraph.graph.writing.batch import BATCH_WEIGHT, weight, write_batch
from sensegraph.ingest import remove
from sensegraph.ingest.extraction import plain_text
from sensegraph.ingest.provenance import checked_source
from sensegraph.ingest.triple_filter import TripleFilter
from sensegraph.loaders import dispatch
from sensegraph.loaders.documents import read_documents
from sensegraph.loaders.files import BadLineError, InputFile
from sensegraph.loaders.json_lines import holds_json
from sensegraph.results import LoadReport, MiningReport, ReplaceReport

if TYPE_CHECKING:
    from sensegraph.linking.linker import Linker

BAD_LINES_SHOWN = 10
BATCHES_TO_IMPORT = 4
"""From this many batches on, the offline importer is faster, despite its start and the server's restart."""


@dataclass(frozen=True)
class Target:
    """The graph to load into. The connection and the linker are made only when they are needed."""

    connect: Callable[[], Database]
    linker: Callable[[], "Linker"]
    server: ManagedServer | None
    """The managed server, or None if the graph is on the user's own."""


class Load:
    """One `load` command.

    The constructor checks the files, so that a mistyped name fails without waiting for a server to start.
    """

    def __init__(
        self,
        kind: str,
        inputs: Iterable[Any],
        source: str | None,
        skip_bad_lines: bool,
        triple_filter: TripleFilter,
        language: str,
    ) -> None:
        if kind not in KINDS:
            raise UsageError(f'There is no kind "{kind}". Choose from {", ".join(KINDS)}.')
        paths = [
            path for each in inputs for path in ([each] if isinstance(each, str | os.PathLike) else each)
        ]
        if not paths:
            mining = ", or pass --from-articles" if kind == "sentences" else ""
            raise UsageError(f"Name one or more files to load{mining}.")
        if triple_filter.is_active and kind != "triples":
            raise UsageError("--relations and --min-degree go with `load triples`.")
        if list(paths).count("-") > 1:
            raise UsageError("Standard input can be read only once.")
        self._kind, self._filter = kind, triple_filter
        self._read = self._loaded = self._added = self._bad = 0
        self._files = [InputFile(path, self._skip if skip_bad_lines else None) for path in paths]
        self._sources = [checked_source(file.path.name if source is None else source) for file in self._files]
        with self._explaining_errors():
            self._records = [dispatch.read(kind, file, language) for file in self._files]
        self._dropped: dict[str, int] = {}
        self._source_is_named, self._skips_bad_lines = source is not None, skip_bad_lines

    def into(self, target: Target, importing: bool | None) -> LoadReport:
        """Adds the files' records to the graph.

        `importing` says whether to use Neo4j's offline importer. If it is None, the size of the load decides.
        """
        self._load(target, importing, None)
        if self._kind in ("wikipedia", "redirects"):
            remove.tidy(target.connect(), [Article])
        return self._report()

    def replacing(self, target: Target, importing: bool | None) -> ReplaceReport:
        """Loads the files as `into` does, then removes their sources' other records of this kind.

        Nothing is removed until all the files have been read.
        """
        if self._skips_bad_lines:
            raise UsageError("--replace would remove what a skipped line holds. Leave out --skip-bad-lines.")
        types = {type for file in self._files for type in dispatch.record_types(self._kind, file)}
        schema.create(target.connect())
        if not self._source_is_named:
            known = retraction.sources(target.connect(), types)
            if known and not set(known) & set(self._sources):
                raise UsageError(
                    f'The graph has nothing from "{self._sources[0]}" to replace. '
                    f"Say with --source which source the files stand for: {', '.join(known)}."
                )
        with disk_set() as seen:
            stale = () if self._load(target, importing, seen) else set(self._sources)
            removed = sum(remove.sweep(target.connect(), each, types, seen) for each in stale)
        report = self._report()
        notes: dict[str, Any] = {"left_out": report.left_out, "warnings": report.warnings}
        return ReplaceReport(report.read, report.added, report.skipped, report.bad, removed, **notes)

    def _load(self, target: Target, importing: bool | None, seen: DiskSet | None) -> bool:
        """Writes all records, and returns whether the offline importer was used.

        Records that are written in transactions are also added to `seen`, if it is given.
        """
        server = target.server
        with (
            self._explaining_errors(),
            importer.first_load(server) if server else nullcontext(False) as first,
        ):
            possible = first and self._kind != "sentences"
            if importing and not possible:
                raise UsageError("--importer needs an empty managed database, and takes no sentences.")
            read = read_ahead(self._batches(target))
            if self._filter.is_active:
                read = self._filter.apply(read)
            if possible and importing is None:
                importing, read = look_ahead(read, BATCHES_TO_IMPORT)
            if server and importing:
                with importer.imported(server, read) as (self._added, deferred):
                    self._loaded = self._added
                    self._write(target.connect(), deferred, None)
                return True
            self._write(target.connect(), read, seen)
            return False

    def _batches(self, target: Target) -> Iterator[Batch]:
        for file, records, source in zip(self._files, self._records, self._sources, strict=True):
            if self._kind == "sentences" and not holds_json(file):
                self._dropped = self._dropped or dict.fromkeys(plain_text.RULES, 0)
                documents = (each for _, each in read_documents(file))
                records = plain_text.sentences(target.linker(), documents, self._dropped)
            position, read_before = 0, self._read
            with progress(file.path.name, file.path.size, "B") as advance:
                for batch in batches(records, BATCH_WEIGHT, weight):
                    self._read += len(batch)
                    yield source, batch
                    advance(-position + (position := file.position))
            if self._read == read_before:
                why = " No sentence in it joins two entities that the linker finds." if self._dropped else ""
                raise InputError(f"{file.path} holds nothing that `load {self._kind}` can use.{why}")

    def _write(self, database: Database, read: Iterable[Batch], seen: DiskSet | None) -> None:
        schema.create(database)
        for source, batch in read:
            overwrite = () if seen is None else _first_seen(batch, source, seen)
            self._added += write_batch(database, batch, source, overwrite)
            self._loaded += len(batch)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Adds to any InputError how many records were loaded, and what to do about a bad line."""
        try:
            yield
        except InputError as error:
            loaded = f"{self._loaded:,} records were loaded." if self._loaded else "Nothing was loaded."
            advice = "\nFix the line and load the file again, or pass --skip-bad-lines."
            raise InputError(
                f"{error} {loaded}{advice if isinstance(error, BadLineError) else ''}"
            ) from error

    def _report(self) -> LoadReport:
        read = self._read + self._bad + sum(self._dropped.values())
        counts = read, self._added, read - self._added, self._bad
        left_out = dict(sum((file.left_out for file in self._files), Counter[str]()).most_common())
        warnings = [warning for file in self._files for warning in file.warnings]
        if self._dropped:
            return MiningReport(*counts, self._dropped, left_out=left_out, warnings=warnings)
        return LoadReport(*counts, left_out=left_out, warnings=warnings)

    def _skip(self, error: BadLineError) -> None:
        self._bad += 1
        if self._bad <= BAD_LINES_SHOWN:
            log.warning("Skipped %s", error)


def _first_seen(batch: list[Record], source: str, seen: DiskSet) -> set[str]:
    """Adds the batch's records to `seen`, and returns the page titles that are new to this load.

    Such a page overwrites what an earlier load of the same source stored, even at a lower revision.
    """
    titles = {page.title for page in batch if isinstance(page, Page) and (source, page.title) not in seen}
    seen.update(
        [*((source, title) for title in titles), *(remove.seen_entry(record, source) for record in batch)]
    )
    return titles
