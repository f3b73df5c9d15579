"""A database on disk for the length of one job, so that memory does not grow with a file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


@contextmanager
def scratch() -> Iterator[sqlite3.Connection]:
    # A database without a name spills into a temporary file, which goes when the process does.
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000")
        # Python sees Ctrl-C only when it runs, and a sort may take an hour.
        database.set_progress_handler(lambda: 0, 1_000_000)
        try:
            yield database
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            raise OSError(
                f"A temporary file cannot be written: {error}. Free space, or set TMPDIR."
            ) from error
