"""The command line."""

from sensegraph.cli import ask, build, jobs, server
from sensegraph.cli.frame import main

__all__ = ["ask", "build", "jobs", "main", "server"]
