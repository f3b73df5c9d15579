"""The command line. Importing a module of commands registers them on `main`."""

from sensegraph.cli import (
    data_commands,
    estimate_command,
    prediction_commands,
    query_commands,
    serve_command,
    server_commands,
    similarity_commands,
    training_commands,
)
from sensegraph.cli.app import main

__all__ = [
    "data_commands",
    "estimate_command",
    "main",
    "prediction_commands",
    "query_commands",
    "serve_command",
    "server_commands",
    "similarity_commands",
    "training_commands",
]
