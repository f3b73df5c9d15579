"""The method of `Graph` that answers queries over HTTP."""

from contextlib import ExitStack, suppress

from sensegraph.api.arguments import FilePath, as_path
from sensegraph.api.base import GraphBase
from sensegraph.core import extras
from sensegraph.core.progress import log
from sensegraph.errors import SensegraphError
from sensegraph.graph import runs
from sensegraph.serving import HOST, PORT, access
from sensegraph.serving.http_server import HttpServer, UvicornThread, then_waiting


class ServingMethods(GraphBase):
    def serve(
        self,
        host: str = HOST,
        port: int = PORT,
        *,
        token: str | None = None,
        token_file: FilePath | None = None,
        wait: bool = True,
    ) -> HttpServer:
        """Answers queries over HTTP, and changes nothing in the graph. It needs the extra `serve`.

        The endpoints are `nearest`, `related`, `search`, `similarity`, `senses`, `link`, `paths`, `complete`,
        `answer`, `predict` and `health`. The server has a connection of its own, and takes up each new run.

        Args:
            host: The address to listen on. Any but a loopback address needs a token.
            port: The port to listen on. With 0, a free one is chosen.
            token: The secret that each request must carry, of at least 16 characters. The default is
                `SENSEGRAPH_TOKEN`, or else none.
            token_file: A file that holds the token.
            wait: Whether to return only once Ctrl-C or SIGTERM has stopped the server. If false, it runs in
                the background until it is closed or your program ends.

        Returns:
            The server, with its address. It can be used in a `with` statement.

        Raises:
            UsageError: The extra is not installed, the address needs a token, or the token is too short.
            InputError: The token's file cannot be read.
            ServerError: The port is taken.

        Example:
            >>> with graph.serve(port=0, wait=False) as server:
            ...     print(urllib.request.urlopen(f"{server.url}/nearest?name=Microsoft").read())
        """
        token = access.read_token(token, as_path(token_file))
        with extras.needing("serve"):
            import uvicorn  # noqa: F401

            from sensegraph.serving import app

        with ExitStack() as unless_started:
            listener = unless_started.enter_context(access.listen(host, port, token is not None))
            self._graph()  # This starts the managed server, which a request never does.
            served = unless_started.enter_context(self._served_copy())
            served._open_models()
            application = app.create(served, lambda: runs.current(served._loaded()), host, token)
            thread, url = UvicornThread(application, listener, served.close), access.url_of(listener)
            thread.start()
            unless_started.pop_all()
        server = HttpServer(url, f"{url}/docs", token is not None, thread)
        if wait:
            with then_waiting(server):
                log.info("Serving at %s", url)
        return server

    def _open_models(self) -> None:
        """Opens those that are trained. Among many requests, that would take several times as long."""
        for opened in (self._linker, self._completer, self._fact_model):
            with suppress(SensegraphError):  # The requests that need the model will be told.
                opened()
