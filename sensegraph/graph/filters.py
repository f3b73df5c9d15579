"""Reads the filters of `nearest`: a result's facts, what it must be linked with, and its label."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sensegraph.captions import BACKWARD
from sensegraph.errors import UnknownNameError
from sensegraph.graph import lookup, resolution
from sensegraph.graph.database import Database
from sensegraph.graph.relations import RelationNames

LABELS_SHOWN = 20


class Filter(NamedTuple):
    """Conditions that an entity must all meet."""

    having: list[tuple[list[str], str | None]]
    """For each fact that it must have: the relations that will do, and the other entity's id or None."""
    linked: list[str]
    """The ids of the entities to which a link or a fact must join it."""
    labels: Sequence[str] = ()
    """The labels from the user's own graph, of which it must have one. Letter case does not count."""

    def is_empty(self) -> bool:
        return not (self.having or self.linked or self.labels)

    def beside(self) -> str | None:
        """Returns the id of an entity of which all that pass are neighbours, if there is one."""
        return next(filter(None, [*self.linked, *(other for _, other in self.having)]), None)


NO_FILTER = Filter([], [])


def read(
    database: Database, having: Iterable[str], linked_with: Iterable[str], labels: Iterable[str] = ()
) -> Filter:
    """Looks up the relations and entities that the user named. A fact is `RELATION` or `RELATION=ENTITY`."""
    written = [lookup.checked(each, "relation") for each in having]
    names = RelationNames([id for (id,) in database.rows("nearest/relations")] if written else [])
    facts = [_fact(database, names, each) for each in written]
    return Filter(
        facts, [_id(database, name) for name in linked_with], [_label(database, each) for each in labels]
    )


def _label(database: Database, written: str) -> str:
    if not database.value("nearest/has_label", label=(label := lookup.checked(written, "label"))):
        known = database.value("nearest/labels", most=LABELS_SHOWN)
        origin = "" if known else " Labels come from `load graph`, and from `load table --labels`."
        raise UnknownNameError(f'No entity has the label "{label}".{origin}', known)
    return label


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
