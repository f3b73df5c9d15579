"""Decides which entity a user means by a name, and says when another is likelier or the name is unknown."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.progress import log
from sensegraph.errors import AmbiguousNameError, SensegraphError, UnknownNameError, UsageError
from sensegraph.graph import full_text, lookup
from sensegraph.graph.database import Database
from sensegraph.results import Entity
from sensegraph.text import phrases

SUGGESTIONS = 5
MOST_WITH_AN_ALIAS = 100
FAR_MORE = 3
"""A warning names another sense only if it is used at least this many times as often."""
LEAST_SHARE = 0.1
"""The share of a phrase's anchors below which a sense is taken for a stray link, and is not warned of."""
FEWEST_USES = 5
"""A sense with fewer uses than this is not warned of."""
WELL_KNOWN = 20
"""How many links and facts an entity needs to be found by its initials."""
PART_OF_A_NAME = 0.85
"""The likeness of a name to any longer one that has a word which begins with each of its words."""


class Match(NamedTuple):
    """The entity that a name was taken for."""

    entity: Entity
    warning: str | None
    """A sentence that says why the user may have meant another, such as a far more used sense."""

    def report(self, role: str = "Entity") -> None:
        """Tells the user, through the log, which entity this is."""
        log.info("%s: %s (%s)", role, self.entity.label, self.entity.id)
        if self.warning:
            log.warning("%s", self.warning)


def entity(database: Database, name: str) -> Entity:
    """Returns the entity that a name means, and logs a warning if another sense of it is far more used."""
    found = match(database, name)
    if found.warning:
        log.warning("%s", found.warning)
    return found.entity


def match(database: Database, name: str) -> Match:
    """Does for one name what `matches` does, but raises the error."""
    [found] = matches(database, [name])
    if isinstance(found, SensegraphError):
        raise found
    return found


def matches(
    database: Database, names: Sequence[str], until_error: bool = False
) -> list[Match | SensegraphError]:
    """Returns the entity that each name means, or the error that says why there is none.

    An id, a title, a redirect or a name that matches exactly comes first, and then one that matches but for
    letter case, and then an alias. If those give no entity or several, the name stands for its most used
    sense as a phrase. Last, it may be a title's initials.

    Finding suggestions for an unknown name is slow. With `until_error`, the names after the first that fails
    are not searched for, and get its error.
    """
    found: dict[str, Match | SensegraphError] = {}
    plain = {}
    for name in names:
        try:
            plain[name] = lookup.checked(name, "name")
        except UsageError as error:
            found[name] = error
    texts = list(dict.fromkeys(plain.values()))
    # The language only decides what a capital I is in lower case.
    language = lookup.language(database) if any("I" in text or not text.isascii() for text in texts) else ""
    exact = dict(zip(texts, lookup.candidates(database, texts), strict=True))
    chosen: dict[str, Match | SensegraphError] = {}
    failure = None
    for text, entities in exact.items():
        if len(entities) == 1:
            chosen[text] = Match(entities[0], None)
            continue
        chosen[text] = result = failure or _chosen(database, text, entities, language)
        if until_error and isinstance(result, SensegraphError):
            failure = result
    known = {text: each.entity for text, each in chosen.items() if isinstance(each, Match)}
    warnings = _warnings(database, known, language)
    for name, text in plain.items():
        each = chosen[text]
        found[name] = Match(known[text], warnings[text]) if text in warnings else each
    return [found[name] for name in names]


def suggestions(database: Database, name: str) -> list[str]:
    """Returns the titles or names that someone may have meant by this one, the likeliest first."""
    return _labels(close(database, name))


def _labels(entities: list[Entity]) -> list[str]:
    return list(dict.fromkeys(each.label for each in entities))[:SUGGESTIONS]


def _chosen(database: Database, name: str, found: list[Entity], language: str) -> Match | SensegraphError:
    """Chooses the entity for a name that matches none exactly, or several."""
    alike = [] if found else close(database, name)
    found = found or [each for each in alike if _folded(name) in map(_folded, (each.name, each.title or ""))]
    found = found or _with_alias(database, name)
    if len(found) == 1:
        return Match(found[0], None)
    texts = phrases.mention_texts(name.replace("_", " "), language)
    if most_used := database.value("lookup/most_used_sense", texts=texts):
        return Match(Entity(**most_used), None)
    if found:
        return AmbiguousNameError(name, found)
    return _by_initials(database, name) or UnknownNameError(f'No entity is called "{name}".', _labels(alike))


def _with_alias(database: Database, name: str) -> list[Entity]:
    aliases = lookup.aliases(database, [name], MOST_WITH_AN_ALIAS) if lookup.has_aliases(database) else {}
    return list(lookup.described(database, sorted({id for _, id in aliases.get(name, ())})).values())


def _by_initials(database: Database, name: str) -> Match | None:
    """Takes three to six capitals for a title's initials, if one such entity is far the best connected."""
    if not (3 <= len(name) <= 6 and name.isalpha() and name.isupper()):
        return None
    pattern = r"\p{L}+ (?:\p{Ll}{1,3} ){0,2}".join(name) + r"\p{L}+"
    rows = database.rows("lookup/initials", first=name[0], pattern=pattern)
    first, second, *_ = [*(degree for _, degree in rows), 0, 0]
    if first < max(FAR_MORE * second, WELL_KNOWN):
        return None
    found = Entity(**rows[0]["entity"])
    return Match(found, f'Nothing is called "{name}", so it was taken for the initials of {found.label}.')


def _warnings(database: Database, chosen: dict[str, Entity], language: str) -> dict[str, str]:
    """Returns a warning for each name with a far more used sense than the entity that it was taken for."""
    rows = (
        [name, each.id, phrases.mention_texts(spaced := name.replace("_", " "), language), _as_title(spaced)]
        for name, each in chosen.items()
    )
    return {
        row["name"]: warning
        for batch in batches(rows, 2000)
        for row in database.stream("lookup/other_senses", rows=batch, share=LEAST_SHARE)
        if (warning := _warning(row["name"], chosen[row["name"]], row["own"], row["others"]))
    }


def _warning(name: str, taken: Entity, own: dict[str, int], others: list[dict[str, Any]]) -> str | None:
    """Compares the senses by their anchors or, where none has any, by their links and facts."""
    by_anchors = own["anchors"] or any(other["anchors"] for other in others)
    measure, unit = ("anchors", "anchors") if by_anchors else ("edges", "links and facts")
    most = max(others, key=lambda other: (other[measure], other["name"]))
    if most[measure] < max(FAR_MORE * own[measure], FEWEST_USES):
        return None
    return (
        f'"{name}" was taken for {taken.label} ({taken.id}). Another sense of it, "{most["name"]}", is far '
        f"more used: {most[measure]:,} {unit} against {own[measure]:,}."
    )


def _as_title(name: str) -> str:
    try:
        return keys.title(name)
    except ValueError:
        return name


def close(database: Database, name: str) -> list[Entity]:
    """Returns the entities whose names hold this one or are spelt much like it, the likeliest first."""
    ranked = {}
    for search in full_text.searches(name):
        for fields, degree in database.stream("lookup/search", search=search):
            found = Entity(**fields)
            spellings = (found.name, found.title or "", keys.unqualified(found.title or ""))
            if (fit := max(likeness(name, spelling) for spelling in spellings)) > 0.5:
                ranked[found] = fit + math.log1p(degree) / 25
    return sorted(ranked, key=lambda found: (-ranked[found], found.id))


def likeness(typed: str, name: str) -> float:
    """Returns how well a name fits what was typed, from 0 to 1."""
    typed, name = _folded(typed), _folded(name)
    words = name.replace("(", " ").split()
    is_part = len(typed) > 2 and all(any(word.startswith(part) for word in words) for part in typed.split())
    return max(SequenceMatcher(None, typed, name).ratio(), PART_OF_A_NAME * is_part)


def _folded(name: str) -> str:
    return phrases.name_key(name.replace("_", " "))
