"""Finds the relations that a user means by an id or a name."""

from collections import defaultdict
from collections.abc import Mapping

from sensegraph.captions import BACKWARD, relation_name
from sensegraph.core import keys
from sensegraph.errors import UnknownNameError
from sensegraph.graph import resolution
from sensegraph.text import phrases


class RelationNames:
    """Some relations, by their ids, their captions and any `labels` that were loaded for them."""

    def __init__(self, ids: list[str], labels: Mapping[str, str] | None = None) -> None:
        self._ids, self._names = set(ids), [(relation_name(id), id) for id in ids]
        self._names += [(label, id) for id, label in (labels or {}).items()]
        self._by_name: dict[str, dict[str, None]] = defaultdict(dict)
        for name, id in self._names:
            self._by_name[_key(name)][id] = None

    def find(self, typed: str) -> list[str]:
        """Returns the relation with this id, or else all that have this name."""
        if (
            keys.is_storable(typed)
            and not typed.startswith(BACKWARD)
            and (id := keys.relation(typed)) in self._ids
        ):
            return [id]
        return list(self._by_name.get(_key(typed), ()))

    def unknown(self, typed: str) -> UnknownNameError:
        """Returns the error for a name that finds nothing, with the names that are most like it."""
        fits = {name: resolution.likeness(typed, name) for name, _ in self._names}
        close = sorted((name for name, fit in fits.items() if fit > 0.5), key=lambda name: -fits[name])
        return UnknownNameError(f'No relation is called "{typed}".', close[: resolution.SUGGESTIONS])


def _key(name: str) -> str:
    return phrases.name_key(name.replace("_", " "))
