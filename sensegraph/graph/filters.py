"""Reads the filters of `nearest`: the facts that a result must have, and what it must be linked with."""

from collections.abc import Iterable
from typing import NamedTuple

from sensegraph.captions import BACKWARD, relation_name
from sensegraph.core import keys
from sensegraph.errors import UnknownNameError
from sensegraph.graph import lookup, resolution
from sensegraph.graph.database import Database
from sensegraph.text import phrases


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
    names = {id: relation_name(id) for (id,) in database.rows("nearest/relations")} if written else {}
    facts = [_fact(database, names, each) for each in written]
    return Filter(facts, [_id(database, name) for name in linked_with])


def _id(database: Database, name: str) -> str:
    found = resolution.match(database, name)
    found.report("Filter")
    return found.entity.id


def _fact(database: Database, names: dict[str, str], written: str) -> tuple[list[str], str | None]:
    """Either part may hold an equals sign, so the longest start that is a relation is taken for one."""
    for end in [len(written), *(at for at in reversed(range(len(written))) if written[at] == "=")]:
        if relations := _relations(names, written[:end].strip()):
            return relations, _id(database, written[end + 1 :]) if end < len(written) else None
    typed = written.partition("=")[0].strip()
    fits = {name: resolution.likeness(typed, name) for name in names.values()}
    close = sorted((name for name, fit in fits.items() if fit > 0.5), key=lambda name: -fits[name])
    raise UnknownNameError(f'No relation is called "{typed}".', close[: resolution.SUGGESTIONS])


def _relations(names: dict[str, str], written: str) -> list[str]:
    """Returns the relation with this id or else all that have this name, with the `^` that was typed."""
    mark, typed = BACKWARD * written.startswith(BACKWARD), written.removeprefix(BACKWARD)
    if keys.is_storable(typed) and not typed.startswith(BACKWARD) and (id := keys.relation(typed)) in names:
        return [mark + id]
    wanted = phrases.name_key(typed.replace("_", " "))
    return [mark + id for id, name in names.items() if phrases.name_key(name) == wanted]
