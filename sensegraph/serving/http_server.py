"""Runs the HTTP API with Uvicorn in a thread of its own, and stops it."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import InitVar, dataclass
from typing import Any, Self

from sensegraph.errors import ServerError

SECONDS_TO_FINISH = 20
"""How long the requests that are under way may take once the server is told to stop."""
IDLE_SECONDS = 75
"""An idle connection is kept for longer than proxies usually keep theirs, so that they close it first."""


@dataclass
class HttpServer:
    """A server that `Graph.serve` has started. It stops at the end of a `with` statement."""

    url: str
    """Its address, such as `http://127.0.0.1:8000`."""
    docs: str
    """The address of the page that describes the endpoints."""
    needs_token: bool
    """Whether a request must carry the token."""
    thread: InitVar["UvicornThread"]

    def __post_init__(self, thread: "UvicornThread") -> None:
        self._thread = thread

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops the server, once it has answered the requests that are under way. Neo4j keeps running."""
        self._thread.stop()
        self._thread.join()


@contextmanager
def then_waiting(server: HttpServer) -> Iterator[None]:
    """After the block, waits until the server stops. From the block's start, Ctrl-C and SIGTERM stop it.

    A second signal has its usual effect, and so does not wait for requests.
    """
    is_main = threading.current_thread() is threading.main_thread()
    usual = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM) if is_main}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        restore()
        server._thread.stop()

    for number in usual:
        signal.signal(number, stop)
    try:
        yield
        while server._thread.is_alive():
            server._thread.join(0.5)  # On Windows, no signal is handled during a wait.
    finally:
        stop()


class UvicornThread(threading.Thread):
    """Serves an ASGI application on a socket. It closes the socket when it ends, and calls `on_end`."""

    def __init__(self, app: Any, listener: socket.socket, on_end: Callable[[], None]) -> None:
        import uvicorn

        from sensegraph.serving import heap, limits

        super().__init__(name="sensegraph serve", daemon=True)
        config = uvicorn.Config(
            app,
            # Uvicorn's other parser, httptools, would read headers of any size.
            http="h11",
            h11_max_incomplete_event_size=limits.HEAD_BYTES,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
            callback_notify=heap.trim,
            timeout_notify=heap.SECONDS_BETWEEN_TRIMS,
        )
        self._server, self._listener, self._on_end = uvicorn.Server(config), listener, on_end

    def start(self) -> None:
        """Returns once requests are answered."""
        super().start()
        while not self._server.started:
            self.join(0.01)
            if not self.is_alive():
                raise ServerError("The HTTP server did not start. The lines above say why.")

    def run(self) -> None:
        try:
            with self._listener:
                self._server.run([self._listener])
        finally:
            self._on_end()

    def stop(self) -> None:
        self._server.should_exit = True
