"""Notes on each stored run which kinds of data have changed since it read them.

This is how `status` knows, without reading the data, that the vectors are behind it. A running job collects
the same notes, and hands them to the runs that it stores.
"""

from collections.abc import Iterable

from sensegraph.graph.database import Database, Statements
from sensegraph.results import Run

ALL_KINDS = ("articles", "links", "facts", "sentences")


def note(transaction: Statements, kinds: Iterable[str]) -> None:
    """Notes that this transaction changes these kinds of data."""
    transaction.rows("run/note_changes", kinds=sorted(kinds))


def since(database: Database, run: Run) -> set[str]:
    """Returns the kinds of data that have changed since the run read them."""
    return set(database.value("run/changes", id=run.id) or ())


def clear(database: Database, run: Run) -> None:
    """Notes that the run fitted the data when the running job began."""
    database.write("run/clear_changes", id=run.id)
