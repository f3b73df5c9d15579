"""A database on disk for the length of one job, so that memory does not grow with a file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


@contextmanager
def scratch() -> Iterator[sqlite3.Connection]:
    # A database without a name spills into a temporary file, which goes when the process does.
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000")
        try:
            yield database
        except sqlite3.OperationalError as error:
            raise OSError(
                f"A temporary file cannot be written: {error}. Free space, or set TMPDIR."
            ) from error
