"""Removes data from the graph: named records, a whole source, or what a source's new files no longer hold."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from pathlib import Path

from sensegraph.core import keys
from sensegraph.core.progress import counted, log
from sensegraph.core.records import REMOVABLE, Article, Link, Record, Redirect, Triple
from sensegraph.core.spill import Entry, disk_set
from sensegraph.errors import InputError, UnknownNameError, UsageError
from sensegraph.graph import lease, resolution, schema
from sensegraph.graph.database import Database
from sensegraph.graph.native import requests
from sensegraph.graph.writing import retraction
from sensegraph.graph.writing.retraction import RecordType
from sensegraph.linking.documents import update_anchors
from sensegraph.loaders import dispatch, title_list
from sensegraph.loaders.files import InputFile
from sensegraph.results import RemoveReport
from sensegraph.similarity import own_nodes

MISSING_SHOWN = 20
NAMED_BY = {
    "source": "the names of sources",
    "documents": "the ids of documents",
    "vectors": "the names of properties",
}
"""What the user names, for the kinds that take nothing else."""


def remove(
    connect: Callable[[], Database], kind: str, names: Sequence[str], file: Path | None, source: str | None
) -> RemoveReport:
    """Runs the `remove` command. `Graph.remove` documents the arguments."""
    if kind not in REMOVABLE:
        raise UsageError(f'There is no "{kind}" to remove. Choose from {", ".join(REMOVABLE)}.')
    if kind in NAMED_BY and (file or source is not None or not names):
        raise UsageError(f"`remove {kind}` takes {NAMED_BY[kind]}, and no --file or --source.")
    if kind == "vectors":
        with lease.hold(connect(), "remove vectors", "") as held:
            return RemoveReport(own_nodes.remove(held.database, list(names)), 0, [])
    if kind == "source":
        check_has_sources(database := _writable(connect), retraction.IN_A_BATCH, "`remove source`")
        report = _remove_sources(database, names)
    elif kind == "documents":
        report = _remove_documents(_writable(connect), names)
    else:
        report = _remove_records(connect, kind, names, file, source)
    update_anchors(connect())
    return report


def _remove_documents(database: Database, ids: Sequence[str]) -> RemoveReport:
    titles = (keys.DOCUMENT_PREFIX + id for id in dict.fromkeys(ids) if keys.is_storable(id))
    removed = {title for title, found in retraction.remove_pages(database, titles, None) if found}
    tidy(database, [Article])
    if not removed:
        raise UnknownNameError(
            f"Nothing was removed. The graph has no such documents: {'; '.join(ids[:MISSING_SHOWN])}. "
            "An id is the source, a slash, and the file's path in its folder or the row's id."
        )
    return _report((id, keys.DOCUMENT_PREFIX + id in removed) for id in dict.fromkeys(ids))


def _remove_records(
    connect: Callable[[], Database], kind: str, names: Sequence[str], file: Path | None, source: str | None
) -> RemoveReport:
    """Removes articles or triples."""
    if bool(names) == bool(file):
        raise UsageError(f"Either name the {kind} to remove, or list them in a file with --file.")
    with disk_set() as wanted:
        # All are read before any is removed, so that a bad line leaves the graph unchanged.
        try:
            wanted.update(_listed(kind, InputFile(file)) if file else _named(kind, names))
        except InputError as error:
            raise InputError(f"{error} Nothing was removed.") from error
        if not wanted:
            raise InputError(f"{file} lists no {kind}.")
        database, entries = _writable(connect), counted(f"remove {kind}", wanted)
        if kind == "articles":
            report = _report(retraction.remove_pages(database, (title for (title,) in entries), source))
        else:
            if source is not None:
                check_has_sources(database, [Triple], "`remove triples --source`")
            facts = retraction.remove_facts(database, map(Triple._make, entries), source)
            report = _report((" ".join(triple), found) for triple, found in facts)
    tidy(database, [Article if kind == "articles" else Triple])
    if not report.removed:
        from_source = f' from the source "{source}"' if source else ""
        first = report.missing[0] if report.missing and kind == "articles" else ""
        raise UnknownNameError(
            f"Nothing was removed. The graph has no such {kind}{from_source}: {'; '.join(report.missing)}",
            [each for each in resolution.suggestions(database, first) if each != first],
        )
    return report


def check_has_sources(database: Database, types: Collection[RecordType], command: str) -> None:
    """Raises a `UsageError` that names the command, unless the graph knows these records' sources."""
    if (Link in types or Triple in types) and schema.is_lean(database):
        raise UsageError(
            f"{command} needs the sources of links and facts, which a lean graph leaves out. Nothing was "
            "changed. `remove articles`, and `remove triples` without --source, work on this graph. "
            "For anything else, load the files that you want into a new graph."
        )


def sweep(database: Database, source: str, types: Collection[RecordType], kept: Container[Entry] = ()) -> int:
    """Retracts the source's records of these types, except those in `kept`, and returns how many."""
    check_has_sources(database, types, "--replace")
    removed = 0
    for type in (each for each in retraction.IN_A_BATCH if each in types):
        with disk_set() as stale:
            stored = retraction.keys_from_source(database, type, source)
            stale.update(key for key in stored if (source, type.__name__, *key) not in kept)
            retraction.retract(database, type, source, counted(f"remove {type.__name__.lower()}s", stale))
            removed += len(stale)
    tidy(database, types)
    return removed


def seen_entry(record: Record, source: str) -> Entry:
    """Returns the entry that must be in `kept` for `sweep` to keep this record."""
    return source, type(record).__name__, *retraction.record_key(record, source)


def tidy(database: Database, types: Collection[RecordType]) -> None:
    """Deletes the mined sentences and relations left unsupported by a change to these types of record."""
    if Article in types or Redirect in types:
        retraction.prune_mined(database)
    if Triple in types:
        retraction.prune_relations(database)


def _remove_sources(database: Database, names: Sequence[str]) -> RemoveReport:
    known = retraction.sources(database)
    if unknown := [name for name in names if name not in known]:
        tidy(database, retraction.IN_A_BATCH)  # A killed `remove` of this source may have left this undone.
        update_anchors(database)
        raise UnknownNameError(f'Nothing is from the source "{unknown[0]}", so nothing was removed.', known)
    if kept_up := [each for each in requests.every(database) if each.source in names]:
        with lease.hold(database, "remove source", "") as held:
            for request in kept_up:
                own_nodes.remove_with_source(held.database, request)
    return RemoveReport(sum(sweep(database, name, retraction.IN_A_BATCH) for name in names), 0, [])


def _writable(connect: Callable[[], Database]) -> Database:
    schema.create(database := connect())
    return database


def _named(kind: str, names: Sequence[str]) -> list[Entry]:
    if kind == "triples" and len(names) % 3:
        raise UsageError("Name each triple by its head, its relation and its tail.")
    try:
        if kind == "articles":
            return [(keys.title(name.removeprefix(keys.TITLE_PREFIX)),) for name in names]
        parts = zip(names[::3], names[1::3], names[2::3], strict=True)
        return [(keys.key(head), keys.relation(relation), keys.key(tail)) for head, relation, tail in parts]
    except ValueError as error:
        raise UsageError(f"Nothing was removed: {error}.") from error


def _listed(kind: str, file: InputFile) -> Iterator[Entry]:
    if kind == "triples":
        yield from (record for record in dispatch.read("triples", file) if isinstance(record, Triple))
    else:
        yield from ((title,) for title in title_list.read_titles(file))
    for warning in file.warnings:
        log.warning("%s", warning)


def _report(outcomes: Iterable[tuple[str, bool]]) -> RemoveReport:
    removed, skipped, missing = 0, 0, []
    for name, found in outcomes:
        removed, skipped = removed + found, skipped + (not found)
        if not found and skipped <= MISSING_SHOWN:
            missing.append(name)
    return RemoveReport(removed, skipped, missing)
