"""What all methods of `Graph` share: the home, the connection, and the models that are kept in memory."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from sensegraph.core.array_cache import QUERY_CACHE, ArrayCache
from sensegraph.errors import QueryError, ServerError
from sensegraph.graph import connection, runs, schema
from sensegraph.graph.database import Database
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.prediction.live_model import LiveModel
from sensegraph.results import Credentials
from sensegraph.serving import background
from sensegraph.similarity.spaces import TrainedSpaces

if TYPE_CHECKING:
    from sensegraph.completion.completer import Completer
    from sensegraph.linking.linker import Linker

M = TypeVar("M", "Completer", "Linker", LiveModel)

SECONDS_FOR_A_NEW_RUN = 5
"""How long a request to `serve` waits for a new run to open, before it is answered from the old one."""


class GraphBase:
    """The base of each group of methods. `Graph` describes the arguments and the attributes."""

    def __init__(self, home: Path, own_server: Credentials | None = None) -> None:
        self.home = home.absolute()
        self.managed = own_server is None
        self._own_server = own_server
        self._server = ManagedServer(home)
        self._opened: Database | None = None
        self._server_identity = ("", "")
        self._connection_lock = threading.RLock()
        self._formatted = self._is_served = False
        self._cache = self.home / "cache"
        self._array_cache = ArrayCache(self._cache / QUERY_CACHE)
        self._cached_completer: Completer | None = None
        self._cached_linker: Linker | None = None
        self._cached_fact_model: LiveModel | None = None
        self._model_locks: dict[str, threading.Lock] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection and drops cached models. The server keeps running.

        The next method that needs a connection opens a new one.

        Example:
            >>> graph.close()
        """
        with self._connection_lock:
            if self._opened:
                self._opened.close()
            self._opened, self._formatted = None, False
            self._cached_completer = self._cached_linker = self._cached_fact_model = None

    def _database(self) -> Database:
        if self._is_served and self.managed and not self._server.is_started():
            raise ServerError(
                "Neo4j is stopped. Unless a backup or a restore is running, run `sensegraph start`."
            )
        with self._connection_lock:
            if self._opened and self.managed:
                if not self._server.is_started():
                    self._server.start()
                if self._server_identity != self._server.identity():
                    self.close()  # The server has other ports, or other data.
            if self._opened is None:
                own = self._own_server
                self._opened = connection.open_own(own) if own else self._server.connect()
                if self._is_served:
                    self._opened = self._opened.without_waiting().guarded(_refuse_write)
                self._server_identity = self._server.identity()
            return self._opened

    def _graph(self) -> Database:
        """Returns the database, once it is known to be empty or in a format that this release reads."""
        database = self._database()
        self._formatted = self._formatted or schema.check(database)
        return database

    def _loaded(self) -> Database:
        """Returns the database, and raises if nothing has been loaded into it."""
        database = self._graph()
        if not self._formatted:
            raise ServerError("The graph is empty. Fill it with `sensegraph load`, or try `sensegraph demo`.")
        return database

    def _spaces(self) -> TrainedSpaces:
        return TrainedSpaces(self._loaded(), self._array_cache)

    def _completer(self) -> "Completer":
        from sensegraph.completion.completer import Completer

        def current(database: Database, kept: Completer | None) -> Completer:
            return kept if kept and kept.is_current() else Completer(database, self._array_cache)

        return self._model("_cached_completer", current)

    def _linker(self) -> "Linker":
        from sensegraph.linking.linker import Linker

        def current(database: Database, kept: Linker | None) -> Linker:
            return kept if kept and kept.extent == runs.extent(database) else Linker(database)

        return self._model("_cached_linker", current)

    def _fact_model(self) -> LiveModel:
        def current(database: Database, kept: LiveModel | None) -> LiveModel:
            return LiveModel.open(database, self._array_cache, kept)

        return self._model("_cached_fact_model", current)

    def _model(self, attribute: str, current: Callable[[Database, M | None], M]) -> M:
        """Returns a model that an attribute keeps between queries. One thread at a time checks and opens it.

        `current` is given the kept model, if any, and returns that or a newer one.
        """
        database, lock = self._loaded(), self._model_locks.setdefault(attribute, threading.Lock())

        def kept() -> M | None:
            model: M | None = getattr(self, attribute)
            return model if model and model.database is database else None  # An earlier connection is closed.

        def checked() -> M:
            with lock:
                setattr(self, attribute, model := current(database, kept()))
                return model

        if not self._is_served or (earlier := kept()) is None:
            return checked()
        return earlier if lock.locked() else background.result_or(earlier, checked, SECONDS_FOR_A_NEW_RUN)

    def _served_copy(self) -> Self:
        """Returns the same graph for `serve`, with a connection and models of its own.

        It refuses to write. It fails at once where this one would wait for Neo4j or start it. While a
        new run is opened, it answers from the run before.
        """
        served = type(self)(self.home, self._own_server)
        served._is_served = True
        return served

    def _ready_linker(self) -> "Linker":
        return self._linker().checked()

    def _refuse_own_server(self, command: str) -> None:
        if self._own_server:
            raise ServerError(
                f"`{command}` is for the managed server, and {self._own_server.bolt} is yours. "
                "Use Neo4j's own tools on it, or unset NEO4J_URI."
            )


def _refuse_write(_: object) -> None:
    raise QueryError("The HTTP API does not write to the graph.")
