"""Turns the names that a user gives for a head, a relation and a tail into a question about ids."""

from collections.abc import Sequence
from typing import NamedTuple

from sensegraph.core.progress import log
from sensegraph.core.records import Question
from sensegraph.errors import SensegraphError, UsageError
from sensegraph.graph import lookup, resolution
from sensegraph.prediction.live_model import LiveModel


class Named(NamedTuple):
    """What the user wrote. A part that is asked for is None."""

    head: str | None
    relation: str | None
    tail: str | None


def question(model: LiveModel, named: Named) -> Question:
    """Does for one what `questions` does, but raises the error and logs any warning.

    Beside a tail, a single further name is the relation if one has that name, as in `predict --tail T R`.
    """
    head, relation, tail = named
    if head and tail and not relation and model.relation_names.find(head := lookup.checked(head, "name")):
        if entities := lookup.candidates(model.database, [head])[0]:
            log.warning(
                '"%s" was taken for the relation. For the entity, give its id, %s.', head, entities[0].id
            )
        named = Named(None, head, tail)
    [found] = questions(model, [named], warn=True)
    if isinstance(found, SensegraphError):
        raise found
    return found


def questions(
    model: LiveModel, lines: Sequence[Named], warn: bool = False
) -> list[Question | SensegraphError]:
    """Returns the question that each means, or the error that says why there is none."""
    names = {name for each in lines for name in each[::2] if name is not None}
    # An id of the run's is still that of an entity, and needs no lookup.
    ids = {name for name in names if not model.is_behind and model.ranker.number(name) >= 0}
    others = sorted(names - ids)
    matches = dict(zip(others, resolution.matches(model.database, others) if others else (), strict=True))

    def id_of(name: str | None) -> str | None:
        if name is None or name in ids:
            return name
        if isinstance(match := matches[name], SensegraphError):
            raise match
        if warn and match.warning:
            log.warning("%s", match.warning)
        model.known_number(match.entity)
        return match.entity.id

    def attempt(named: Named) -> Question | SensegraphError:
        if named.head is None and named.tail is None:
            return UsageError("Name a head, a tail or both.")
        try:
            return Question(id_of(named.head), relations(model, named.relation), id_of(named.tail))
        except SensegraphError as error:
            return error

    return list(map(attempt, lines))


def relations(model: LiveModel, name: str | None) -> tuple[str, ...]:
    """Returns the ids of the relations that have this id or name, or nothing if there is no name."""
    if name is None:
        return ()
    if not (found := model.relation_names.find(name := lookup.checked(name, "relation"))):
        if model.is_behind:
            log.warning("A relation that was loaded after %s is unknown until a refresh.", model.status.run)
        raise model.relation_names.unknown(name)
    return tuple(found)
