"""Decides which Neo4j to use: the user's own server, or the one that is managed in a home folder."""

import os
from pathlib import Path

import platformdirs

from sensegraph.errors import ServerError
from sensegraph.graph.database import Database
from sensegraph.results import Credentials


def default_home() -> Path:
    return Path(os.environ.get("SENSEGRAPH_HOME") or platformdirs.user_data_dir("sensegraph"))


def own_server(
    uri: str | None, username: str | None, password: str | None, database: str | None
) -> Credentials | None:
    """Returns the login for the user's own server, from the arguments or the environment, or else None."""
    if uri := uri or os.environ.get("NEO4J_URI"):
        if "@" in uri:
            raise ServerError("Leave the login out of NEO4J_URI, and set NEO4J_USERNAME and NEO4J_PASSWORD.")
        return Credentials(
            bolt=uri,
            browser=None,
            username=username or os.environ.get("NEO4J_USERNAME") or "neo4j",
            password=password or os.environ.get("NEO4J_PASSWORD", ""),
            database=database or os.environ.get("NEO4J_DATABASE") or None,
        )
    return None


def open_own(credentials: Credentials) -> Database:
    """Opens a connection to the user's own server."""
    return Database(
        credentials,
        if_down="Start it, or check NEO4J_URI. Without NEO4J_URI, sensegraph runs a server of its own.",
        if_refused="Check NEO4J_USERNAME and NEO4J_PASSWORD.",
    )
