"""Reads from the graph what `search` needs to find the entities that a text describes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array
from sensegraph.graph import lookup
from sensegraph.graph.database import Database
from sensegraph.results import Entity
from sensegraph.text import tokenizer

LEAD_CHARACTERS = 600
"""How much of the start of an article is compared with the text."""


class Named(NamedTuple):
    """The entity that a phrase of the text most likely means."""

    phrase: int
    """The place of the phrase among those that were looked up."""
    id: str
    chance: float
    """About how likely the phrase is to be a name, and to mean this entity."""
    degree: int
    """The entity's number of links and facts."""


class TextVectors(NamedTuple):
    """Where a text lies. A vector is None if the graph has no vector that it could be made from."""

    words: Array | None
    """The mean of its words, in the text space."""
    projected: Array | None
    """That mean, carried into the space of the entities' own vectors."""
    named: Array | None
    """The mean of the entities that it names, in that space."""


class Candidate(NamedTuple):
    """An entity that may be the one described."""

    entity: Entity
    degree: int
    """Its number of links and facts."""
    inlinks: int
    """How many of those lead to it."""
    lead: str | None
    """The start of its article, if it has one."""
    cosines: list[float | None]
    """The cosines of its text vector and its context centre with the text's `words`, and of its own vector
    with `projected` and `named`. One is None if either vector is missing."""


def named(database: Database, phrases: Sequence[str], language: str) -> list[Named]:
    """Looks up phrases as the texts of anchors, and otherwise as titles and names."""
    rows = [
        [tokenizer.mention(each, language), list({each, each[:1].upper() + each[1:], each.title()})]
        for each in phrases
    ]
    return list(map(Named._make, database.rows("search/phrases", phrases=rows)))


def with_words(database: Database, words: Sequence[str], most: int) -> list[str]:
    """Returns the ids of the entities whose names or anchors hold these words of the tokenizer's."""
    return [id for (id,) in database.rows("search/names", search=" ".join(words), most=most)]


def linked_with(database: Database, weights: Mapping[str, float]) -> list[tuple[str, float, int]]:
    """Returns each neighbour of these entities, with the weights of those that it has, and its degree."""
    found: list[tuple[str, float, int]] = database.value("search/linked", rows=list(weights.items()))
    return found


def candidates(database: Database, ids: Sequence[str], space: Space, vectors: TextVectors) -> list[Candidate]:
    """Returns those of the entities that are real things. `space` is that of the entities' own vectors."""
    given = {name: None if each is None else each.tolist() for name, each in vectors._asdict().items()}
    rows = database.rows("search/candidates", ids=list(ids), property=space.property, **given)
    leads = lookup.passages(database, [(row[3], 0, LEAD_CHARACTERS) for row in rows])
    return [
        Candidate(Entity(*fields), degree, inlinks, lead, cosines)
        for (fields, degree, inlinks, _, cosines), lead in zip(rows, leads, strict=True)
    ]
