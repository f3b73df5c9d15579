"""What all methods of `Graph` share: the home, the connection, and the models that are kept in memory."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sensegraph.core.array_cache import QUERY_CACHE, ArrayCache
from sensegraph.errors import ServerError
from sensegraph.graph import connection, runs, schema
from sensegraph.graph.database import Database
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.prediction.live_model import LiveModel
from sensegraph.results import Credentials
from sensegraph.similarity.spaces import TrainedSpaces

if TYPE_CHECKING:
    from sensegraph.completion.completer import Completer
    from sensegraph.linking.linker import Linker


class GraphBase:
    """The base of each group of methods. `Graph` describes the arguments and the attributes."""

    def __init__(self, home: Path, own_server: Credentials | None = None) -> None:
        self.home = home.absolute()
        self.managed = own_server is None
        self._own_server = own_server
        self._server = ManagedServer(home)
        self._opened: Database | None = None
        self._server_identity = ("", "")
        self._connection_lock, self._model_lock = threading.RLock(), threading.RLock()
        self._formatted = False
        self._cache = self.home / "cache"
        self._array_cache = ArrayCache(self._cache / QUERY_CACHE)
        self._cached_completer: Completer | None = None
        self._cached_linker: Linker | None = None
        self._cached_fact_model: LiveModel | None = None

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
        with self._connection_lock:
            if self._opened and self.managed:
                if not self._server.is_started():
                    self._server.start()
                if self._server_identity != self._server.identity():
                    self.close()  # The server has other ports, or other data.
            if self._opened is None:
                own = self._own_server
                self._opened = connection.open_own(own) if own else self._server.connect()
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

        with self._model_lock:
            completer = self._cached_completer
            if completer is None or completer.extent != runs.extent(self._loaded()):
                completer = self._cached_completer = Completer(self._loaded(), self._array_cache)
            return completer

    def _linker(self) -> "Linker":
        from sensegraph.linking.linker import Linker

        with self._model_lock:
            linker = self._cached_linker
            if linker is None or linker.extent != runs.extent(self._loaded()):
                linker = self._cached_linker = Linker(self._loaded())
            return linker

    def _fact_model(self) -> LiveModel:
        with self._model_lock:
            database = self._loaded()  # This may drop the cached models.
            model = self._cached_fact_model = LiveModel.open(
                database, self._array_cache, self._cached_fact_model
            )
            return model

    def _ready_linker(self) -> "Linker":
        return self._linker().checked()

    def _refuse_own_server(self, command: str) -> None:
        if self._own_server:
            raise ServerError(
                f"`{command}` is for the managed server, and {self._own_server.bolt} is yours. "
                "Use Neo4j's own tools on it, or unset NEO4J_URI."
            )
