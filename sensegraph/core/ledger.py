"""A set of tuples of text on disk, so that memory does not grow with a file."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sensegraph.core.spill import scratch

Entry = tuple[str, ...]


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._database.execute("CREATE TABLE entries (entry TEXT PRIMARY KEY) WITHOUT ROWID")

    def update(self, entries: Iterable[Entry]) -> None:
        rows = ((json.dumps(entry),) for entry in entries)
        self._database.executemany("INSERT OR IGNORE INTO entries VALUES (?)", rows)

    def __contains__(self, entry: object) -> bool:
        found = self._database.execute("SELECT 1 FROM entries WHERE entry = ?", (json.dumps(entry),))
        return found.fetchone() is not None

    def __iter__(self) -> Iterator[Entry]:
        return (tuple(json.loads(text)) for (text,) in self._database.execute("SELECT entry FROM entries"))

    def __len__(self) -> int:
        count: int = self._database.execute("SELECT count(*) FROM entries").fetchone()[0]
        return count


@contextmanager
def ledger() -> Iterator[Ledger]:
    with scratch() as database:
        yield Ledger(database)
