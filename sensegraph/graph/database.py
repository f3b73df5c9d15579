"""The connection to Neo4j, on which reads and writes outlive a lost connection or a restart of the server."""

import copy
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from sensegraph import cypher
from sensegraph.core.batching import batches
from sensegraph.core.settings import CORES
from sensegraph.errors import ServerError
from sensegraph.graph import failures
from sensegraph.graph.retries import Retries, retry_seconds
from sensegraph.graph.store_disk import StoreDisk
from sensegraph.results import Credentials

T = TypeVar("T")

IDLE_SECONDS = 1
"""A connection that was idle for longer is tested before use, since a firewall may have closed it."""
WRITERS = min(CORES + 1, 4)
"""How many transactions `write_all` keeps in flight. Packing for more would outrun Python's one thread."""
BATCHES_IN_A_GROUP = 16
"""How many batches `write_all` writes before it lets other writers have the lock."""

# Without a handler, Python would print the driver's complaint about every connection that is replaced.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Statements:
    """Runs the named queries of `cypher/`, either in one transaction or each in its own."""

    def __init__(self, runner: neo4j.Session | neo4j.Transaction) -> None:
        self._runner = runner

    def result(self, text: str, parameters: Mapping[str, Any]) -> neo4j.Result:
        """Runs the text of a query, as opposed to a query's name."""
        sent = {name: _with_short_repr(value) for name, value in parameters.items()}
        try:
            return self._runner.run(text, sent)
        finally:
            # The driver keeps the parameters in a reference cycle, which Python collects only now and then.
            # Hundreds of megabytes of batches would pile up meanwhile, so the copies that it has are emptied.
            for value in sent.values():
                if isinstance(value, _ShortReprList | _ShortReprBytes):
                    value.clear()

    def rows(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return list(self.result(cypher.text(query), parameters))

    def value(self, query: str, /, **parameters: Any) -> Any:
        """Returns the first column of the first row, or None if there are no rows."""
        rows = self.rows(query, **parameters)
        return rows[0][0] if rows else None


Write = Callable[[Statements], object]
"""Something to do in a write transaction."""


def statement(query: str, /, **parameters: Any) -> Write:
    """Returns the write that runs this query."""
    return lambda transaction: transaction.rows(query, **parameters)


class Database:
    """A connection to one database. Queries are named by their path in `cypher/`, such as "lease/read".

    Every method but `session` tries again after a failure that may pass. A commit may succeed and its answer
    be lost, so whatever they are given to write must be safe to write twice. Threads may share the object.
    """

    def __init__(
        self,
        credentials: Credentials,
        if_down: str,
        if_refused: str,
        revive: Callable[[], None] | None = None,
        disk: StoreDisk | None = None,
        settings: str | None = None,
    ) -> None:
        """`if_down` and `if_refused` tell the user what to do about a lost server and a failed login.

        `revive` is called before each further try, to restart a managed server that has failed. `disk` is a
        managed server's. A write transaction is refused if no more than the reserve is free on it.
        `settings` says where the address and the database were given, unless that is the environment.
        """
        self._disk, self._keeps_reserve = disk, True
        self.credentials, self._settings = credentials, settings
        self._if_down, self._if_refused, self._revive = if_down, if_refused, revive
        self._guards: tuple[Callable[[Statements], None], ...] = ()
        self._retry_seconds = retry_seconds()
        self._answered = threading.Event()
        try:
            self._driver = neo4j.GraphDatabase.driver(
                credentials.bolt,
                auth=(credentials.username, credentials.password),
                connection_timeout=10,
                liveness_check_timeout=IDLE_SECONDS,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            where = "The address" if settings else "NEO4J_URI"
            raise ServerError(f"{where} should read like bolt://host:7687. {error}") from error

    def close(self) -> None:
        self._driver.close()

    def guarded(self, guard: Callable[[Statements], None]) -> "Database":
        """Returns a view of this connection that calls `guard` at the start of every write transaction."""
        view = copy.copy(self)
        view._guards = (*self._guards, guard)
        return view

    def without_waiting(self) -> "Database":
        """Returns a view of this connection that does not wait for a server that is down."""
        view = copy.copy(self)
        view._retry_seconds = 0
        return view

    def using_reserve(self) -> "Database":
        """Returns a view of this connection for small writes that must succeed on a nearly full disk."""
        view = copy.copy(self)
        view._keeps_reserve = False
        return view

    def require_room(self, size: float, purpose: str) -> None:
        """Raises DiskFullError if a managed server's disk cannot take this many bytes more.

        `purpose` starts the message, as in "Storing the run".
        """
        if self._disk:
            self._disk.require(size, purpose)

    def rows(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.in_session(lambda session: session.rows(query, **parameters))

    def value(self, query: str, /, **parameters: Any) -> Any:
        return self.in_session(lambda session: session.value(query, **parameters))

    def stream(self, query: str, /, **parameters: Any) -> Iterator[neo4j.Record]:
        """Yields the rows as they arrive. `Retries.stream` explains what happens after a failure."""
        return self.stream_text(cypher.text(query), parameters, read_only=False)

    def stream_text(
        self, text: str, parameters: Mapping[str, Any], read_only: bool
    ) -> Iterator[neo4j.Record]:
        """Does what `stream` does for the text of a query. If it is read-only, Neo4j refuses writes."""

        def read() -> Iterator[neo4j.Record]:
            with self.session(read_only) as session:
                yield from session.result(text, parameters)

        return self._retries().stream(read)

    def write(self, query: str, /, **parameters: Any) -> Any:
        """Runs one query in a write transaction of its own, and returns its first value."""
        return self.in_transaction(lambda transaction: transaction.value(query, **parameters))

    def in_session(self, work: Callable[[Statements], T], read_only: bool = False) -> T:
        """Calls `work` with a session, in which each query is a transaction of its own."""

        def attempt() -> T:
            with self.session(read_only) as session:
                return work(session)

        return self._retries().call(attempt)

    def in_transaction(self, work: Callable[[Statements], T]) -> T:
        """Calls `work` in a write transaction, which holds a lock, so sensegraph's other writers wait.

        The result is that of the first try that came as far as its commit. If that commit succeeded unseen,
        the next try finds nothing left to do, and would report as much.
        """
        results: list[T] = []

        def attempt() -> None:
            self._commit(statement("schema/lock"), *self._guards, keep)

        def keep(transaction: Statements) -> None:
            results.append(work(transaction))

        self._retries().call(attempt)
        return results[0]

    def write_all(
        self, writes: Iterable[Write], after_group: Write = lambda _: None, to_edges: bool = False
    ) -> None:
        """Calls each of `writes` in a transaction of its own, several at a time and in any order.

        They are taken in groups. One more transaction holds the lock for a group, and calls `after_group`
        once all of it is committed. After a failure, the whole group is written again. Writes that touch the
        same node wait for each other, so they should not. Writes `to_edges` are made one at a time, because
        Neo4j locks nodes for them too, and they would deadlock.
        """

        def write_group(group: list[Write], locked: Statements) -> None:
            with ThreadPoolExecutor(1 if to_edges else WRITERS) as threads:
                # The guards come last, since the lock is gone if only its own connection was lost.
                list(threads.map(lambda write: self._commit(write, *self._guards), group))
            after_group(locked)

        for group in batches(writes, BATCHES_IN_A_GROUP):
            self.in_transaction(partial(write_group, group))

    @contextmanager
    def session(self, read_only: bool = False) -> Iterator[Statements]:
        """Opens a session whose queries are not tried again. If it is read-only, Neo4j refuses writes."""
        with self._session(read_only) as session:
            yield Statements(session)

    def _commit(self, *steps: Write) -> None:
        """Calls the steps in turn in one transaction, which takes no lock and is not tried again."""
        if self._disk and self._keeps_reserve:
            self._disk.require()
        with self._session(False) as session, session.begin_transaction() as transaction:
            for step in steps:
                step(Statements(transaction))

    def _retries(self) -> Retries:
        # If the user's own server has never answered, its address is more likely wrong than it is restarting.
        is_known = self._revive is not None or self._answered.is_set()
        return Retries(self._retry_seconds if is_known else 0, self._revive)

    @contextmanager
    def _session(self, read_only: bool) -> Iterator[neo4j.Session]:
        mode = neo4j.READ_ACCESS if read_only else neo4j.WRITE_ACCESS
        try:
            with self._driver.session(
                database=self.credentials.database, default_access_mode=mode
            ) as session:
                yield session
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            if self._disk and failures.is_the_servers_fault(error) and (full := self._disk.blamed(error)):
                raise full from error
            advice = self._if_down, self._if_refused, self._settings
            raise failures.explained(error, self.credentials, *advice) from error
        self._answered.set()


def _with_short_repr(value: Any) -> Any:
    """Copies a list or bytes. The driver formats each for its debug log, which is slower than sending it."""
    if type(value) is list:
        return _ShortReprList(value)
    return _ShortReprBytes(value) if type(value) is bytes else value


class _ShortReprList(list[Any]):
    def __repr__(self) -> str:
        return f"<{len(self)} items>"


class _ShortReprBytes(bytearray):
    def __repr__(self) -> str:
        return f"<{len(self)} bytes>"
