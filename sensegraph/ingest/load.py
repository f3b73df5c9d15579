"""Loads records from files, or from a program's rows, into the graph."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensegraph.core.batching import batches, look_ahead, read_ahead
from sensegraph.core.progress import log, progress
from sensegraph.core.records import KINDS, Article, Batch, Page, Record
from sensegraph.core.spill import DiskSet, disk_set
from sensegraph.errors import InputError, UsageError, WriteError
from sensegraph.graph import merged_ids, schema
from sensegraph.graph.database import Database
from sensegraph.graph.importing import importer
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.graph.writing import retraction
from sensegraph.graph.writing.batch import BATCH_WEIGHT, weight, write_batch
from sensegraph.ingest import remove
from sensegraph.ingest.extraction import plain_text
from sensegraph.ingest.lookalikes import Lookalikes
from sensegraph.ingest.provenance import checked_source
from sensegraph.ingest.tokenizing import BackgroundTokenizer
from sensegraph.ingest.triple_filter import TripleFilter
from sensegraph.loaders import dispatch, rows
from sensegraph.loaders.documents import read_documents
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.json_lines import holds_json
from sensegraph.loaders.outcomes import BadLineError, Input
from sensegraph.results import LoadReport, MiningReport, ReplaceReport

if TYPE_CHECKING:
    from sensegraph.linking.linker import Linker

BAD_LINES_SHOWN = 10
REASONS_SHOWN = 5
MERGES_SHOWN = 3
BATCHES_TO_IMPORT = 4
"""From this many batches on, the offline importer is faster, despite the restart that it takes."""


@dataclass(frozen=True)
class Target:
    """The graph to load into. The connection and the linker are made only when they are needed."""

    connect: Callable[[], Database]
    linker: Callable[[], "Linker"]
    server: ManagedServer | None
    """The managed server, or None if the graph is on the user's own."""
    cache: Path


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
        """Each of the `inputs` is a path, an iterable of paths, a DataFrame or an iterable of rows."""
        if kind not in KINDS:
            raise UsageError(f'There is no kind "{kind}". Choose from {", ".join(KINDS)}.')
        self._files = rows.inputs(inputs, self._skip if skip_bad_lines else None)
        if not self._files:
            mining = ", or pass --from-articles" if kind == "sentences" else ""
            raise UsageError(f"Name one or more files to load{mining}.")
        if triple_filter.is_active and kind != "triples":
            raise UsageError("--relations and --min-degree go with `load triples`.")
        self._kind, self._filter = kind, triple_filter
        self._read = self._loaded = self._added = self._bad = 0
        self._has_rows = any(isinstance(file, rows.InputRows) for file in self._files)
        self._reading: Input = self._files[0]
        self._warnings: list[str] = []
        self._merged: set[str] = set()
        self._sources = [checked_source(file.path.name if source is None else source) for file in self._files]
        with self._explaining_errors():
            self._records = [dispatch.read(kind, file, language) for file in self._files]
        self._dropped: dict[str, int] = {}
        self._source_is_named, self._skips_bad_lines = source is not None, skip_bad_lines

    def into(self, target: Target, importing: bool | None) -> LoadReport:
        """Adds the files' records to the graph.

        `importing` says whether to use Neo4j's offline importer. If it is None, the size of the load decides.
        """
        imported = self._load(target, importing, None)
        if self._kind in ("wikipedia", "redirects") and not imported:
            remove.tidy(target.connect(), [Article])
        return self._report(target.connect(), imported)

    def replacing(self, target: Target, importing: bool | None) -> ReplaceReport:
        """Loads the files as `into` does, then removes their sources' other records of this kind.

        Nothing is removed until all the files have been read.
        """
        if self._skips_bad_lines:
            raise UsageError("--replace would remove what a skipped line holds. Leave out --skip-bad-lines.")
        if self._has_rows and not self._source_is_named:
            raise UsageError("Rows have no name of their own. Say with `source` whose records they replace.")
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
            imported = self._load(target, importing, seen)
            stale = () if imported else set(self._sources)
            removed = sum(remove.sweep(target.connect(), each, types, seen) for each in stale)
        report = vars(self._report(target.connect(), imported))
        return ReplaceReport(**{each.name: report[each.name] for each in fields(LoadReport)}, removed=removed)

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
            # A program's rows stay on its own thread: a cursor of sqlite3 refuses any other.
            read = self._batches(target) if self._has_rows else read_ahead(self._batches(target))
            if self._filter.is_active:
                read = self._filter.apply(read)
            if possible and importing is None:
                importing, read = look_ahead(read, BATCHES_TO_IMPORT)
            if server and importing:
                with (
                    BackgroundTokenizer(target.cache) as tokenizer,
                    importer.imported(server, read, tokenizer.add, tokenizer.start) as (
                        self._added,
                        deferred,
                    ),
                ):
                    self._loaded = self._added
                    self._write(target.connect(), deferred, None)
                return True
            self._write(target.connect(), read, seen)
            return False

    def _batches(self, target: Target) -> Iterator[Batch]:
        with closing(Lookalikes()) as lookalikes:
            for file, records, source in zip(self._files, self._records, self._sources, strict=True):
                self._reading = file
                if self._kind == "sentences" and isinstance(file, InputFile) and _is_plain_text(file):
                    self._dropped = self._dropped or dict.fromkeys(plain_text.RULES, 0)
                    documents = (each for _, each in read_documents(file))
                    records = plain_text.sentences(target.linker(), documents, self._dropped)
                position, read_before, bad_before = 0, self._read, self._bad
                with progress(file.path.name, file.path.size, "B") as advance:
                    for batch in batches(records, BATCH_WEIGHT, weight):
                        self._read += len(batch)
                        lookalikes.add(batch)
                        yield source, batch
                        advance(-position + (position := file.position))
                if self._read == read_before:
                    raise self._nothing_usable(file, self._bad - bad_before)
            self._warnings = lookalikes.warnings()

    def _nothing_usable(self, file: Input, bad: int) -> InputError:
        why = " No sentence in it joins two entities that the linker finds." if self._dropped else ""
        if left_out := (file.left_out + Counter({f"bad {file.unit}s": bad})).most_common(REASONS_SHOWN):
            why += f" Left out: {'; '.join(f'{reason} ({count:,})' for reason, count in left_out)}."
        warnings = "".join(f" {warning}" for warning in file.warnings)
        return InputError(f"{file.path} holds nothing that `load {self._kind}` can use.{why}{warnings}")

    def _write(self, database: Database, read: Iterable[Batch], seen: DiskSet | None) -> None:
        schema.create(database)
        for source, batch in read:
            overwrite = () if seen is None else _first_seen(batch, source, seen)
            self._added += write_batch(database, batch, source, overwrite, self._merged)
            self._loaded += len(batch)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Adds to any InputError how many records were loaded, and what to do about a bad line."""
        try:
            yield
        except InputError as error:
            loaded = f"{self._loaded:,} records were loaded." if self._loaded else "Nothing was loaded."
            if isinstance(error, WriteError):
                raise WriteError(f"{error} {loaded}", error.errno) from error
            advice = f"\nFix the {self._reading.unit} and load the file again, or pass --skip-bad-lines."
            if isinstance(self._reading, rows.InputRows):
                advice = "\nRows count from 1. Fix the row and load again, or pass skip_bad_lines=True."
            raise InputError(
                f"{error} {loaded}{advice if isinstance(error, BadLineError) else ''}"
            ) from error

    def _report(self, database: Database, imported: bool) -> LoadReport:
        read = self._read + self._bad + sum(self._dropped.values())
        left_out = dict(sum((file.left_out for file in self._files), Counter[str]()).most_common())
        warnings = [warning for file in self._files for warning in file.warnings] + self._warnings
        groups = merged_ids.groups(database, None if imported else self._merged)
        if merged := sum(len(ids) - 1 for _, ids in groups):
            shown = "; ".join(f'{ids[0]} and {ids[1]} as "{title}"' for title, ids in groups[:MERGES_SHOWN])
            warnings.append(
                f"Titles or redirects merged {merged:,} of a source's ids with others of its ids: {shown}."
            )
        counts = read, self._added, read - self._added, self._bad
        report = LoadReport(*counts, left_out=left_out, merged=merged, warnings=warnings)
        return MiningReport(**vars(report), dropped=self._dropped) if self._dropped else report

    def _skip(self, error: BadLineError) -> None:
        self._bad += 1
        if self._bad <= BAD_LINES_SHOWN:
            log.warning("Skipped %s", error)


def _is_plain_text(file: InputFile) -> bool:
    return not file.is_parquet and not holds_json(file)


def _first_seen(batch: list[Record], source: str, seen: DiskSet) -> set[str]:
    """Adds the batch's records to `seen`, and returns the page titles that are new to this load.

    Such a page overwrites what an earlier load of the same source stored, even at a lower revision.
    """
    titles = {page.title for page in batch if isinstance(page, Page) and (source, page.title) not in seen}
    seen.update(
        [*((source, title) for title in titles), *(remove.seen_entry(record, source) for record in batch)]
    )
    return titles
