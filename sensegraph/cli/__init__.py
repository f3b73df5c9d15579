"""The command line."""

from sensegraph.cli import ask, build, server
from sensegraph.cli.frame import main

__all__ = ["ask", "build", "main", "server"]
