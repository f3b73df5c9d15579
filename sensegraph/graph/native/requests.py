"""Stores what `--write-to` has asked for, so that every later job keeps the user's nodes up to date."""

import json
from dataclasses import asdict
from typing import NamedTuple

from sensegraph.graph.database import Database
from sensegraph.graph.native.connection import Address
from sensegraph.graph.native.reader import Selection


class Request(NamedTuple):
    """Asks for the vectors of a space in a property of the nodes that a source was loaded from."""

    property: str
    space: str
    source: str
    address: Address | None
    """Where the nodes are, or None if they are in sensegraph's own database."""
    selection: Selection
    run: str | None = None
    """The id of the run whose vectors they hold, or None while that is not so for all of them."""


def every(database: Database) -> list[Request]:
    return [
        Request(
            name,
            space,
            source,
            address and Address(*json.loads(address)),
            Selection(**json.loads(chosen)),
            run,
        )
        for name, space, source, address, chosen, run in database.rows("native/requests")
    ]


def record(database: Database, request: Request) -> None:
    """Stores a request in place of any for the same property."""
    texts = {
        "address": request.address and json.dumps(request.address),
        "selection": json.dumps(asdict(request.selection)),
    }
    database.write("native/request", fields=request._asdict() | texts)


def forget(database: Database, request: Request) -> None:
    database.using_reserve().write("native/forget", property=request.property)
