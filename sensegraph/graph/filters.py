"""Reads the filters of `nearest`: the facts that a result must have, and what it must be linked with."""

from collections.abc import Iterable
from typing import NamedTuple

from sensegraph.captions import BACKWARD
from sensegraph.graph import lookup, resolution
from sensegraph.graph.database import Database
from sensegraph.graph.relations import RelationNames


class Filter(NamedTuple):
    """Conditions that an entity must all meet."""

    having: list[tuple[list[str], str | None]]
    """For each fact that it must have: the relations that will do, and the other entity's id or None."""
    linked: list[str]
    """The ids of the entities to which a link or a fact must join it."""

    def is_empty(self) -> bool:
        return not (self.having or self.linked)

    def beside(self) -> str | None:
        """Returns the id of an entity of which all that pass are neighbours, if there is one."""
        return next(filter(None, [*self.linked, *(other for _, other in self.having)]), None)


NO_FILTER = Filter([], [])


def read(database: Database, having: Iterable[str], linked_with: Iterable[str]) -> Filter:
    """Looks up the relations and entities that the user named. A fact is `RELATION` or `RELATION=ENTITY`."""
    written = [lookup.checked(each, "relation") for each in having]
    names = RelationNames([id for (id,) in database.rows("nearest/relations")] if written else [])
    facts = [_fact(database, names, each) for each in written]
    return Filter(facts, [_id(database, name) for name in linked_with])


def _id(database: Database, name: str) -> str:
    found = resolution.match(database, name)
    found.report("Filter")
    return found.entity.id


def _fact(database: Database, names: RelationNames, written: str) -> tuple[list[str], str | None]:
    """Either part may hold an equals sign, so the longest start that is a relation is taken for one."""
    mark = BACKWARD * written.startswith(BACKWARD)
    for end in [len(written), *(at for at in reversed(range(len(written))) if written[at] == "=")]:
        if relations := [mark + id for id in names.find(written[len(mark) : end].strip())]:
            return relations, _id(database, written[end + 1 :]) if end < len(written) else None
    raise names.unknown(written.partition("=")[0].strip())
