"""Holds back, on disk, the names and titles that a statement elsewhere in an RDF file may overrule."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from sensegraph.core.records import Name, Title
from sensegraph.core.spill import temporary_database
from sensegraph.loaders.languages import BEST
from sensegraph.loaders.rdf import omissions

T = TypeVar("T")


class FallbackName(NamedTuple):
    """A name that is used only if the identifier has no better one. `place` and `tag` are its rank."""

    identifier: str
    place: int
    tag: str
    name: str


class Sitelink(NamedTuple):
    """A title that is used only if its page has no redirect badge."""

    identifier: str
    title: str


class RedirectBadge(NamedTuple):
    """Says that the page with this title is a redirect, and so may lead to another item's article."""

    title: str


Deferred = FallbackName | Sitelink | RedirectBadge

_SCHEMA = """
CREATE TABLE name (identifier, place, tag, name);
CREATE TABLE sitelink (identifier, title);
CREATE TABLE redirect (title);
"""
_ROWS_AT_ONCE = 1000
_INSERTS: dict[type, str] = {
    Name: f"INSERT INTO name VALUES (?, {BEST[0]}, '', NULL)",
    FallbackName: "INSERT INTO name VALUES (?, ?, ?, ?)",
    Sitelink: "INSERT INTO sitelink VALUES (?, ?)",
    RedirectBadge: "INSERT INTO redirect VALUES (?)",
}


def resolved(records: Iterable[T | Deferred], left_out: Counter[str]) -> Iterator[T | Name | Title]:
    """Yields the plain records at once, and at the end the deferred ones that nothing has overruled."""
    with temporary_database() as database:
        database.executescript(_SCHEMA)
        rows: dict[type, list[Any]] = {kind: [] for kind in _INSERTS}
        record: Any
        for record in records:
            if (waiting := rows.get(kind := type(record))) is not None:
                waiting.append(record[:1] if kind is Name else record)
                if len(waiting) == _ROWS_AT_ONCE:
                    _insert(database, rows)
            if waiting is None or kind is Name:
                yield record
        _insert(database, rows)
        yield from _fallback_names(database, left_out)
        query = "SELECT identifier, title, title IN redirect FROM sitelink ORDER BY rowid"
        for identifier, title, is_redirect in database.execute(query):
            if is_redirect:
                left_out[omissions.REDIRECTS] += 1
            else:
                yield Title(identifier, title)


def _insert(database: sqlite3.Connection, rows: dict[type, list[Any]]) -> None:
    for kind, waiting in rows.items():
        database.executemany(_INSERTS[kind], waiting)
        waiting.clear()


def _fallback_names(database: sqlite3.Connection, left_out: Counter[str]) -> Iterator[Name]:
    """Yields the best fallback of each identifier that has no name yet. A row with no text marks a name."""
    if not (fallbacks := database.execute("SELECT count(name) FROM name").fetchone()[0]):
        return
    rows = database.execute("SELECT identifier, name FROM name ORDER BY identifier, place, tag, rowid DESC")
    for identifier, names in groupby(rows, itemgetter(0)):
        if best := next(names)[1]:
            fallbacks -= 1
            yield Name(identifier, best)
    left_out[omissions.FURTHER_NAMES] += fallbacks
