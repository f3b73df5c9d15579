"""Reads what the graph holds about an entity besides its vectors: how much there is, and what it is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sensegraph.core.batching import batches
from sensegraph.core.spaces import Space
from sensegraph.graph import lookup, runs
from sensegraph.graph.database import Database
from sensegraph.results import Entity

MOST_NEIGHBOURS, MOST_ARTICLES = 200, 8
CONTEXT_CHARACTERS = 80
"""How much of the text on each side of an anchor is its context."""
ANCHORS_BESIDE = 6
"""How many of the other anchors on each side of an anchor are read."""
THIN = 3
"""A vector that was learnt from no more than this many links, anchors or facts is warned of."""


class Adjacent(NamedTuple):
    """An entity at the other end of a link or a fact."""

    id: str
    degree: int
    """Its number of links and facts."""
    relation: str | None
    """A fact's relation, after a `^` if this entity is the fact's head. A link has none."""


class Context(NamedTuple):
    """The surroundings of an anchor that leads to an entity."""

    source: str
    """The id of the entity whose article holds the anchor."""
    text: str
    beside: list[tuple[str, int, int]]
    """For each anchor nearby: its target's id and degree, and its distance in characters."""


class Evidence(NamedTuple):
    """What an entity's vector can be inferred from."""

    id: str
    name: str
    """Its title or its name, or nothing if it has only an id."""
    neighbours: list[Adjacent]
    contexts: list[Context]


def read(database: Database, ids: Sequence[str]) -> list[Evidence]:
    """Returns the evidence for each of these entities that exists."""
    limits = {"neighbours": MOST_NEIGHBOURS, "articles": MOST_ARTICLES}
    limits |= {"characters": CONTEXT_CHARACTERS, "beside": ANCHORS_BESIDE}
    rows = database.rows("infer/evidence", ids=list(ids), **limits)
    texts = iter(lookup.passages(database, [place for row in rows for _, place, _ in row["anchors"]]))
    return [
        Evidence(
            id,
            name,
            list(map(Adjacent._make, neighbours)),
            [Context(source, next(texts) or "", beside) for source, _, beside in anchors],
        )
        for id, name, neighbours, anchors in rows
    ]


def thin(database: Database, ids: Sequence[str], space: Space) -> dict[str, int]:
    """Returns the amount of what a space is learnt from, for those of the entities that have little."""
    amounts = ((row["id"], row[space.learnt_from]) for row in _counts(database, ids, THIN + 1))
    return {id: amount for id, amount in amounts if amount <= THIN}


def lack(database: Database, entity: Entity, space: Space, spaces: Mapping[str, Space]) -> str:
    """Says why an entity has no vector of its own in a space, and in which of `spaces` it has one."""
    counts = next(_counts(database, [entity.id], 2**31), None)
    if counts is None:
        return f'"{entity.label}" has just been removed.'
    elsewhere = [f"--space {name}" for name, other in spaces.items() if other.property in counts[other.label]]
    hint = f" It has one in {' and '.join(elsewhere)}." if elsewhere else ""
    reason = _reason(database, space, counts[space.learnt_from])
    return f'"{entity.label}" has no vector in the {space.name} space: {reason}{hint}'


def _counts(database: Database, ids: Sequence[str], most: int) -> Iterator[Any]:
    for batch in batches(ids, 5000):
        yield from database.rows("lookup/evidence", ids=batch, most=most)


def _reason(database: Database, space: Space, amount: int) -> str:
    """Explains why an entity has no vector, given the `amount` of what the space is learnt from."""
    model, what, setting = space.model, space.learnt_from, space.threshold
    live = runs.live(database, model)
    if amount == 0:
        return f"the graph holds no {what} for it."
    if live is None:
        return f"{model} is not trained. Run `sensegraph train {model}`."
    if setting and amount < live.settings[setting]:
        flag = setting.replace("_", "-")
        return (
            f"it has too few {what} ({amount}, and training asked for {live.settings[setting]}). "
            f"Load more articles, or run `sensegraph train {model} --{flag} {amount}`."
        )
    if live.metrics.get("held_out"):
        return (
            "it is new, has only rare neighbours, or is known from held-out articles. "
            f"Run `sensegraph refresh {model}`, or `train {model} --no-hold-out` to train on those too."
        )
    return f"it is new, or has only rare neighbours. Run `sensegraph refresh {model}`."
