"""Reads the links and facts around one entity."""

from collections.abc import Iterator
from typing import NamedTuple

from sensegraph.graph.database import Database
from sensegraph.results import Entity


class Edge(NamedTuple):
    """A link or a fact, as seen from one of its two entities."""

    other: Entity
    """The entity at the other end."""
    outgoing: bool
    """Whether the edge points to `other`."""
    type: str
    """`LINKS_TO` or `FACT`."""
    relation: str | None
    """The id of a fact's relation. A link has none."""
    name: str | None
    """The caption of a fact's relation. A link has none."""


def edges_of(database: Database, id: str) -> Iterator[Edge]:
    """Yields the links and facts of the entity with this id, in both directions."""
    for other, *fields in database.stream("export/edges", id=id):
        yield Edge(Entity(**other), *fields)
