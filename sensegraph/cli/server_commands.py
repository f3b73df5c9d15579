"""The commands that manage the Neo4j server, and the demo."""

import click

from sensegraph.api import Graph
from sensegraph.cli import formatters
from sensegraph.cli.app import command
from sensegraph.results import Backup, Credentials, Demo, Status

PORT = click.IntRange(1, 65535)


@command(formatters.demo, "--home ~/sample")
def demo(graph: Graph) -> Demo:
    """Load, train and query a sample of Wikipedia, in a home of its own."""
    return graph.demo()


@command(formatters.status, "--bolt-port 7687 --http-port 7474")
@click.option("--bolt-port", type=PORT, help="Move Bolt to this port, and keep it there.")
@click.option("--http-port", type=PORT, help="Move Browser to this port, and keep it there.")
def start(graph: Graph, bolt_port: int | None, http_port: int | None) -> Status:
    """Start the managed Neo4j server."""
    return graph.start(bolt_port, http_port)


@command(formatters.status, "--home ~/graph")
def stop(graph: Graph) -> Status:
    """Stop the managed Neo4j server."""
    return graph.stop()


@command(formatters.status, "--json")
def status(graph: Graph) -> Status:
    """Show the server's addresses, what the graph holds and which runs are live."""
    return graph.status()


@command(formatters.credentials, "--json")
def credentials(graph: Graph) -> Credentials:
    """Print the login for Browser and drivers."""
    return graph.credentials()


@command(formatters.status, "--yes")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def reset(graph: Graph, yes: bool) -> Status:
    """Delete everything in the managed database, after asking."""
    if graph.managed and not yes:
        click.confirm(f"Delete the whole graph in {graph.home}?", abort=True, err=True)
    return graph.reset()


@command(formatters.backup, "graph.dump", job=True)
@click.argument("file")
@click.option("--overwrite", is_flag=True, help="Replace the file, once the new dump is whole.")
def backup(graph: Graph, file: str, overwrite: bool) -> Backup:
    """Write the managed database to a Neo4j dump. The server is down meanwhile."""
    return graph.backup(file, overwrite)


@command(formatters.status, "graph.dump", job=True)
@click.argument("file")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def restore(graph: Graph, file: str, yes: bool) -> Status:
    """Replace the managed database with a dump, after asking."""
    if graph.managed and graph.home.joinpath("neo4j/data").exists() and not yes:
        click.confirm(f"Replace the whole graph in {graph.home}?", abort=True, err=True)
    return graph.restore(file)
