"""The command that answers queries over HTTP."""

import click

from sensegraph.api import Graph, HttpServer
from sensegraph.cli.app import command
from sensegraph.serving import HOST, PORT, TOKEN_VARIABLE
from sensegraph.serving.http_server import then_waiting


def _show(server: HttpServer) -> str:
    token = " Requests need the token." * server.needs_token
    return f"Serving at {server.url}, with the endpoints listed at {server.docs}.{token} Ctrl-C stops it."


@command(_show, "--port 8080", job=True)
@click.option(
    "--host", default=HOST, show_default=True, help="Listen here. Beyond loopback, it needs a token."
)
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, show_default=True, help="0 takes any.")
@click.option("--token-file", metavar="FILE", help=f"Ask requests for this token. Default: {TOKEN_VARIABLE}.")
def serve(graph: Graph, host: str, port: int, token_file: str | None) -> HttpServer:
    """Answer queries over HTTP, without changing the graph."""
    from sensegraph.serving import heap

    heap.share_among_threads()  # The method leaves this alone, since the process is not its own.
    server = graph.serve(host, port, token_file=token_file, wait=False)
    # The context ends after the address has been printed.
    click.get_current_context().with_resource(then_waiting(server))
    return server
