"""Finds the entities that have exactly a given id, title, name or alias."""

from collections.abc import Callable, Iterable, Sequence

from sensegraph import cypher
from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.errors import UsageError
from sensegraph.graph.database import Database
from sensegraph.results import Entity
from sensegraph.text import phrases, tokenizer, typography


def candidates(database: Database, names: Sequence[str]) -> list[list[Entity]]:
    """Returns, for each name, the entities with that id or, failing that, that title, redirect or name.

    A name that matches nothing as it is written is tried in other typographies.
    """
    found = _exactly(database, names)
    others = {name: typography.variants(name)[1:] for name in names if name not in found}
    alike = _exactly(
        database, [each for variants in others.values() for each in variants if keys.is_storable(each)]
    )
    for name, variants in others.items():
        found[name] = next((alike[each] for each in variants if each in alike), [])
    return [found[name] for name in names]


def has_aliases(database: Database) -> bool:
    return bool(database.value("lookup/any_alias"))


def aliases(database: Database, written: Sequence[str], most: int) -> dict[str, list[tuple[str, str]]]:
    """Returns (alias, entity id) for the aliases that read as each phrase, in any case and typography.

    A phrase that is only the beginning of an alias gets an empty list. The graph must have aliases.
    """
    folded = {phrase: phrases.name_key(phrase) for phrase in written}
    found = dict(database.value("lookup/aliases", keys=sorted(set(folded.values()) - {""}), most=most))
    return {phrase: list(map(tuple, found[key])) for phrase, key in folded.items() if key in found}


def language(database: Database) -> str:
    """Returns the code of the graph's language if it has its own rules of letter case, or else nothing."""
    code: str = database.value("lookup/language") or ""
    return code if tokenizer.has_dotless_i(code) else ""


def bookmark(database: Database) -> str | None:
    """Returns Neo4j's bookmark, which names the database and its last transaction, whoever committed it."""
    summary = database.in_session(lambda session: session.result(cypher.text("schema/ping"), {}).consume())
    found: str | None = summary.metadata.get("bookmark")
    return found


def _exactly(database: Database, names: Sequence[str]) -> dict[str, list[Entity]]:
    return {
        name: [Entity(**fields) for fields in entities]
        for batch in batches(names, 5000)
        for name, entities in database.stream("lookup/entities", rows=list(map(_spellings, batch)))
    }


def unambiguous(database: Database, names: Iterable[str]) -> dict[str, str]:
    """Maps each name that matches exactly one entity to that entity's id."""
    ordered = sorted(set(names))
    found = zip(ordered, candidates(database, ordered), strict=True)
    return {name: entities[0].id for name, entities in found if len(entities) == 1}


def described(database: Database, ids: Iterable[str]) -> dict[str, Entity]:
    """Returns those of the entities with these ids that exist."""
    found = (database.value("lookup/described", ids=batch) for batch in batches(ids, 5000))
    return {fields[0]: Entity(*fields) for rows in found for fields in rows}


def passages(database: Database, places: Sequence[tuple[str | None, int, int]]) -> list[str | None]:
    """Returns the text at each (article's title, start, length), or None where there is no such article."""
    return [text for (text,) in database.rows("lookup/passages", rows=list(places))] if places else []


def checked(text: str, what: str) -> str:
    """Returns the text with its white space normalised, or raises UsageError if it cannot be a name."""
    try:
        return keys.checked(" ".join(text.split()), what)
    except ValueError as error:
        raise UsageError(f"Cannot look that up: {error}.") from error


def _spellings(name: str) -> list[str | None]:
    """Returns the row that the query `lookup/entities` takes for a name."""

    def attempt(spell: Callable[[str], str], text: str) -> str | None:
        try:
            return spell(text)
        except ValueError:
            return None

    written = name.removeprefix(keys.TITLE_PREFIX)
    # As a title, "C#" would lose its "#" and find "C".
    title = None if "#" in written and not keys.is_wikipedia_url(written) else attempt(keys.title, written)
    return [attempt(keys.identifier, name), written, title, name]
