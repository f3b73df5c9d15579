"""Loads records from files, or from a program's rows, into the graph."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensegraph.core.batching import look_ahead, read_ahead
from sensegraph.core.columns import Batch, Columns, batches
from sensegraph.core.progress import log, progress
from sensegraph.core.records import KINDS, LOADABLE, Article, Page, Record, Redirect
from sensegraph.core.spill import DiskSet, disk_set
from sensegraph.errors import InputError, UsageError, WriteError
from sensegraph.estimating import room
from sensegraph.estimating.files import Files
from sensegraph.graph import merged_ids, schema
from sensegraph.graph.database import Database
from sensegraph.graph.importing import importer
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.graph.writing import retraction
from sensegraph.graph.writing.batch import BATCH_WEIGHT, weight, write_batch
from sensegraph.ingest import remove
from sensegraph.ingest.document_load import DocumentLoad
from sensegraph.ingest.extraction import plain_text
from sensegraph.ingest.inputs import Opener
from sensegraph.ingest.lookalikes import Lookalikes
from sensegraph.ingest.provenance import checked_source
from sensegraph.ingest.tokenizing import BackgroundTokenizer
from sensegraph.ingest.triple_filter import TripleFilter
from sensegraph.linking.documents import update_anchors
from sensegraph.loaders import dispatch, rows
from sensegraph.loaders.documents import read_documents
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.json_lines import holds_json
from sensegraph.loaders.outcomes import BadLineError, Input
from sensegraph.loaders.record_input import RecordInput
from sensegraph.results import LoadReport, MiningReport, ReplaceReport

if TYPE_CHECKING:
    from sensegraph.linking.linker import Linker

BAD_LINES_SHOWN = 10
REASONS_SHOWN = 5
MERGES_SHOWN = 3
BATCHES_TO_IMPORT = 4
"""From this many batches on, the offline importer is faster, despite the restart that it takes."""
BYTES_TO_ADVISE, BATCHES_TO_ADVISE = 10 << 20, 50
"""A load by transactions is told of the importer if its files have this size, or once it is this long."""
BY_TRANSACTIONS = frozenset(("sentences", "documents"))
"""The kinds that are read with the help of the graph, and so never go through the offline importer."""
ADVICE = (
    "The graph is not empty, so this load goes by transactions, which are several times slower than the "
    "offline importer. The fast way is to load all the files into an empty graph in one command, as in "
    "`sensegraph load wikipedia A --triples B --titles C`, with a new --home or after `sensegraph reset`, "
    "which deletes this graph. --no-importer hides this advice."
)


@dataclass(frozen=True)
class Target:
    """The graph to load into. The connection and the linker are made only when they are needed."""

    connect: Callable[[], Database]
    linker: Callable[[], "Linker"]
    server: ManagedServer | None
    """The managed server, or None if the graph is on the user's own."""
    cache: Path
    check_disk: bool = True
    """Whether to refuse a load that would fill a disk."""


@dataclass(frozen=True)
class _Part:
    """One file of a load, or one iterable of rows."""

    kind: str
    file: dispatch.Readable
    source: str
    records: Iterator[Record | Columns]


class Load:
    """One `load` command.

    The constructor checks the files, so that a mistyped name fails without waiting for a server to start.
    """

    def __init__(
        self,
        kind: str,
        inputs: Iterable[tuple[str, Any]],
        source: str | None,
        skip_bad_lines: bool,
        triple_filter: TripleFilter,
        language: str,
        links_only: bool = False,
        lean: bool = False,
        opener: Opener | None = None,
    ) -> None:
        """Each of the `inputs` is a kind with a path, a DataFrame, or an iterable of paths or rows.

        At least one of them must be of the command's own `kind`, unless an `opener` makes those.
        """
        check_kind(kind)
        on_bad_line = self._skip if skip_bad_lines else None
        given: dict[str, list[InputFile | rows.InputRows | RecordInput]] = {}
        for own in opener(on_bad_line) if opener else ():
            given.setdefault(kind, []).append(own)
        for its_kind, each in inputs:
            for file in rows.inputs([each], on_bad_line):
                given.setdefault(its_kind, []).append(file)
        _check_kinds(kind, given, triple_filter, links_only)
        self._kinds, self._filter, self._lean = set(given), triple_filter, lean
        self._read = self._loaded = self._added = self._bad = 0
        self._reading: Input = given[kind][0]
        self._warnings: list[str] = []
        self._merged: set[str] = set()
        with self._explaining_errors():
            files = [(each, file) for each in given for file in dispatch.grouped(each, given[each])]
        sources = [checked_source(file.path.name if source is None else source) for _, file in files]
        with self._explaining_errors():
            self._parts = [
                _Part(each, file, name, dispatch.read_columns(each, file, language, links_only))
                for (each, file), name in zip(files, sources, strict=True)
            ]
        self._files = [file for _, file in files]
        self.has_rows = any(file.is_rows for file in self._files)
        sized = [
            (each, file)
            for each, file in files
            if each in KINDS and not isinstance(file, rows.InputRows | RecordInput)
        ]
        self._documents: DocumentLoad | None = None
        self.files = Files(
            sized, language, links_only, triple_filter.keeps, triple_filter.min_degree, sources
        )
        self._dropped: dict[str, int] = {}
        self._source_is_named, self._skips_bad_lines = source is not None, skip_bad_lines

    def into(self, target: Target, importing: bool | None) -> LoadReport:
        """Adds the files' records to the graph.

        `importing` says whether to use Neo4j's offline importer. If it is None, the size of the load decides.
        """
        imported = self._load(target, importing, None)
        types = {type for part in self._parts for type in dispatch.record_types(part.kind, part.file)}
        if types & {Article, Redirect} and not imported:
            remove.tidy(target.connect(), [Article])
        self._update_documents(target.connect())
        return self._report(target.connect())

    def replacing(self, target: Target, importing: bool | None) -> ReplaceReport:
        """Loads the files as `into` does, then removes their sources' other records of this kind.

        Nothing is removed until all the files have been read.
        """
        if self._skips_bad_lines:
            raise UsageError("--replace would remove what a skipped line holds. Leave out --skip-bad-lines.")
        if self.has_rows and not self._source_is_named:
            raise UsageError("Rows have no name of their own. Say with `source` whose records they replace.")
        schema.create(target.connect(), self._lean)
        replaced: dict[str, set[type[Record]]] = defaultdict(set)
        for parts in self._by_kind():
            types = {type for part in parts for type in dispatch.record_types(part.kind, part.file)}
            remove.check_has_sources(target.connect(), types, "--replace")
            known = (
                []
                if self._source_is_named or "graph" in self._kinds
                else retraction.sources(target.connect(), types)
            )
            if known and not set(known) & {part.source for part in parts}:
                raise UsageError(
                    f'The graph has nothing from "{parts[0].source}" to replace. '
                    f"Say with --source which source the files stand for: {', '.join(known)}."
                )
            for part in parts:
                replaced[part.source] |= types
        with disk_set() as seen:
            imported = self._load(target, importing, seen)
            stale = () if imported else replaced.items()
            removed = sum(remove.sweep(target.connect(), source, types, seen) for source, types in stale)
        self._update_documents(target.connect())
        report = vars(self._report(target.connect()))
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
            possible = first and self._kinds.isdisjoint(BY_TRANSACTIONS)
            if importing and not possible:
                raise UsageError(
                    "--importer needs an empty managed database, and takes no sentences or documents."
                )
            if self._lean and not first:
                schema.create(target.connect(), lean=True)  # It refuses a default graph before any reading.
            if target.check_disk:
                folders = room.Folders.of(server, target.cache)
                room.check(
                    self.files, folders, possible and importing is not False, self._lean, target.connect
                )
            if "documents" in self._kinds:
                schema.create(target.connect(), self._lean)
                self._documents = DocumentLoad(target.connect())
            read = self._batches(target)
            if possible and importing is None:
                importing, read = look_ahead(read, BATCHES_TO_IMPORT)
            elif (
                server and importing is None and seen is None and self._kinds <= set(KINDS) - BY_TRANSACTIONS
            ):
                read = self._advising(read)
            if server and importing:
                self._import(server, target, read)
                return True
            self._write(target.connect(), read, seen)
            return False

    def _update_documents(self, database: Database) -> None:
        """Has the graph's documents follow any change of names, and links those that were just loaded."""
        if self._documents:
            self._documents.finish(self._reading)
        else:
            update_anchors(database)

    def _import(self, server: ManagedServer, target: Target, read: Iterator[Batch]) -> None:
        with BackgroundTokenizer(target.cache) as tokenizer:
            job = importer.imported(server, read, tokenizer.add, tokenizer.start, self._merged, self._lean)
            with job as (added, deferred):
                self._loaded = self._added = added
                self._write(target.connect(), deferred, None)

    def _by_kind(self) -> list[list[_Part]]:
        """Returns the parts of each kind. The kinds are in the order in which they were first given."""
        kinds = dict.fromkeys(part.kind for part in self._parts)
        return [[part for part in self._parts if part.kind == kind] for kind in kinds]

    def _batches(self, target: Target) -> Iterator[Batch]:
        with closing(Lookalikes()) as lookalikes:
            for parts in self._by_kind():
                read = (batch for part in parts for batch in self._read_part(part, target, lookalikes))
                # A program's rows stay on its own thread: a cursor of sqlite3 refuses any other.
                ahead = read if self.has_rows else read_ahead(read)
                is_filtered = self._filter.is_active and parts[0].kind == "triples"
                yield from self._filter.apply(ahead) if is_filtered else ahead
            self._warnings = lookalikes.warnings()

    def _read_part(self, part: _Part, target: Target, lookalikes: Lookalikes) -> Iterator[Batch]:
        self._reading = file = part.file
        records = part.records
        if part.kind == "sentences" and isinstance(file, InputFile) and _is_plain_text(file):
            self._dropped = self._dropped or dict.fromkeys(plain_text.RULES, 0)
            texts = (each for _, each in read_documents(file))
            records = plain_text.sentences(target.linker(), texts, self._dropped)
        elif self._documents:
            records = self._documents.anchored(records)
        position, read_before, bad_before = 0, self._read, self._bad
        with progress(file.path.name, file.path.size, file.measure) as advance:
            for batch in batches(records, BATCH_WEIGHT, weight):
                self._read += len(batch)
                lookalikes.add(batch)
                yield part.source, batch
                advance(-position + (position := file.position))
        if self._read == read_before:
            raise self._nothing_usable(part.kind, file, self._bad - bad_before)

    def _advising(self, read: Iterator[Batch]) -> Iterator[Batch]:
        """Yields the batches, and tells of the importer as soon as the load is known to be large."""
        if sum(file.path.size for file in self._files) < BYTES_TO_ADVISE:
            yield from islice(read, BATCHES_TO_ADVISE)  # The size of a pipe or of rows is unknown.
            has_more, read = look_ahead(read, 1)
            if not has_more:
                yield from read
                return
        log.warning(ADVICE)
        yield from read

    def _nothing_usable(self, kind: str, file: Input, bad: int) -> InputError:
        why = " No sentence in it joins two entities that the linker finds." if self._dropped else ""
        if left_out := (file.left_out + Counter({f"bad {file.unit}s": bad})).most_common(REASONS_SHOWN):
            why += f" Left out: {'; '.join(f'{reason} ({count:,})' for reason, count in left_out)}."
        warnings = "".join(f" {warning}" for warning in file.warnings)
        return InputError(f"{file.path} holds nothing that `load {kind}` can use.{why}{warnings}")

    def _write(self, database: Database, read: Iterable[Batch], seen: DiskSet | None) -> None:
        schema.create(database, self._lean)
        if "aliases" in self._kinds:
            schema.complete(database)  # A graph from an earlier release lacks their index.
        for source, records in read:
            batch = list(records)
            overwrite = () if seen is None else _first_seen(batch, source, seen)
            self._added += write_batch(database, batch, source, overwrite, self._merged)
            self._loaded += len(batch)
            if self._documents:
                self._documents.note_written(batch)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Adds to any InputError how many records were loaded, and what to do about a bad line."""
        try:
            yield
        except InputError as error:
            loaded = f"{self._loaded:,} records were loaded." if self._loaded else "Nothing was loaded."
            if isinstance(error, WriteError):
                raise type(error)(f"{error} {loaded}", error.errno) from error
            again = "it" if isinstance(self._reading, RecordInput) else "the file"
            advice = f"\nFix the {self._reading.unit} and load {again} again, or pass --skip-bad-lines."
            if self._reading.is_rows:
                advice = "\nRows count from 1. Fix the row and load again, or pass skip_bad_lines=True."
            raise InputError(
                f"{error} {loaded}{advice if isinstance(error, BadLineError) else ''}"
            ) from error

    def _report(self, database: Database) -> LoadReport:
        read = self._read + self._bad + sum(self._dropped.values())
        left_out = dict(sum((file.left_out for file in self._files), Counter[str]()).most_common())
        warnings = [warning for file in self._files for warning in file.warnings] + self._warnings
        groups = merged_ids.groups(database, self._merged)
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


def check_kind(kind: str) -> None:
    if kind not in LOADABLE:
        raise UsageError(f'There is no kind "{kind}". Choose from {", ".join(LOADABLE)}.')


def _check_kinds(
    kind: str, given: Mapping[str, Sequence[Input]], triple_filter: TripleFilter, links_only: bool
) -> None:
    """Raises UsageError unless the files of each kind go with each other and with the options."""
    if kind not in given:
        mining = ", or pass --from-articles" if kind == "sentences" else ""
        raise UsageError(f"Name one or more files to load{mining}.")
    if kind in BY_TRANSACTIONS and len(given) > 1:
        raise UsageError(f"`load {kind}` takes no other kind of file. Load the others first.")
    if sum(str(file.path) == "Standard input" for files in given.values() for file in files) > 1:
        raise UsageError("Standard input can be read only once.")
    if triple_filter.is_active and "triples" not in given:
        raise UsageError("--relations and --min-degree go with `load triples`.")
    if links_only and "wikipedia" not in given:
        raise UsageError("--links-only goes with `load wikipedia`.")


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
