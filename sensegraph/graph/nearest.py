"""Nearest entities and the senses of a phrase, with the reason when there are none."""

from difflib import get_close_matches

from sensegraph import cypher
from sensegraph.errors import NoVectorError, UnknownNameError, UsageError
from sensegraph.graph import lookup, runs
from sensegraph.graph.database import Database
from sensegraph.results import Entity, Neighbour, Sense
from sensegraph.text import tokenizer

MAX_K = 10_000
SPACES = {
    # The model that trains it, its index, what it learns from, and the setting for the least of that.
    "links": ("mpme", "entity_embedding", "linked entities", "min_links"),
    "text": ("mpme", "sense_embedding", "anchors", "min_anchors"),
    "facts": ("transfer", "entity_fact_embedding", "facts", None),
}


def check_space(space: str) -> None:
    if space not in SPACES:
        raise UsageError(f'There is no space "{space}". Choose from {", ".join(SPACES)}.')


def check_k(k: int) -> None:
    if not isinstance(k, int) or not 1 <= k <= MAX_K:
        raise UsageError(f"k must be a whole number from 1 to {MAX_K:,}, not {k!r}.")


def nearest(database: Database, name: str, k: int, space: str) -> list[Neighbour]:
    entity = _start(database, name, k, space)
    rows = database.rows("nearest", name=entity.id, k=k, space=space)
    if len(rows) < k:  # Mediators may crowd out all that the index was asked for.
        rows = database.rows("nearest", name=entity.id, k=k + MAX_K, space=space)[:k]
    return [Neighbour(*row) for row in rows]


def nearest_cypher(database: Database, name: str, k: int, space: str) -> str:
    """The query that `nearest` runs, with its parameters filled in, to paste into Browser."""
    entity = _start(database, name, k, space)
    return cypher.filled("nearest", {"name": entity.id, "k": k, "space": space})


def senses(database: Database, phrase: str) -> list[Sense]:
    text = tokenizer.mention(lookup.checked(phrase, "phrase"))
    if rows := database.rows("senses", phrase=text):
        return [Sense(**row) for row in rows]
    alike = [row["text"] for row in database.rows("lookup/mentions_like", text=text)]
    if database.rows("lookup/mention", text=text):
        raise UnknownNameError(f'The anchors that read "{text}" lead only to disambiguation pages and lists.')
    raise UnknownNameError(
        f'No anchor reads "{text}".', get_close_matches(text, alike, lookup.SUGGESTIONS, 0.75)
    )


def _start(database: Database, name: str, k: int, space: str) -> Entity:
    check_space(space)
    check_k(k)
    entity = lookup.entity(database, name)
    model, index, _, _ = SPACES[space]
    evidence = database.rows("lookup/evidence", id=entity.id)[0]
    if not evidence[space][0]:
        elsewhere = [f"--space {other}" for other in SPACES if evidence[other][0]]
        hint = f" It has one in {' and '.join(elsewhere)}." if elsewhere else ""
        reason = _reason(database, space, evidence[space][1])
        raise NoVectorError(
            f'"{entity.title or entity.name}" has no vector in the {space} space: {reason}{hint}'
        )
    if not any(
        row["name"] == index and row["state"] == "ONLINE" for row in database.rows("schema/vector_indexes")
    ):
        raise NoVectorError(
            f"The index {index} is not ready. "
            f"Wait for the job that writes {model}'s vectors or, if it was cut off, run it again."
        )
    return entity


def _reason(database: Database, space: str, amount: int) -> str:
    model, _, what, setting = SPACES[space]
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
