"""Reads and writes what belongs to predicted facts: `PREDICTED` edges, rules and unlikely facts."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sensegraph.captions import LINK
from sensegraph.core.batching import batches
from sensegraph.core.records import Question, Triple
from sensegraph.graph.database import Database, statement

ROWS_IN_A_BATCH = 4000
EDGE_BYTES = 2500
"""About what a `PREDICTED` edge with its reasons takes in the store and in the transaction log."""


class Live(NamedTuple):
    """A model's live run, and how the graph stands to it."""

    run: str
    changed: list[str]
    """The kinds of data that have changed since the run read them."""
    extent: list[int]
    """Changes whenever entities are added, removed or merged."""


class Request(NamedTuple):
    """One call of `predict --write`, which later jobs repeat."""

    questions: list[Question] | None
    """None stands for every entity."""
    k: int
    min_score: float
    run: str | None = None
    """The id of the run that the edges were made from, or None if they are not whole."""


def live(database: Database, model: str) -> Live | None:
    return next(map(Live._make, database.rows("predict/live", model=model)), None)


def stored(database: Database, triples: Iterable[Triple]) -> set[Triple]:
    """Returns those of the facts, and of the links, that the graph holds."""
    return {
        triple
        for batch in batches(set(triples), ROWS_IN_A_BATCH)
        for triple, is_stored in zip(
            batch, database.value("predict/stored", rows=list(map(list, batch)), link=LINK), strict=True
        )
        if is_stored
    }


def known(database: Database, question: Question, k: int) -> list[Triple]:
    """Returns the first `k` stored facts that answer a question."""
    head, relations, tail = question
    given = {"id": head or tail, "backward": not head, "other": head and tail}
    rows = database.rows("predict/known", **given, relations=list(relations), k=k)
    return [Triple(head or other, relation, other if head else str(tail)) for relation, other in rows]


def requests(database: Database) -> list[Request]:
    return [
        Request(questions and [Question(head, tuple(names), tail) for head, names, tail in questions], *rest)
        for text, *rest in database.rows("predict/requests")
        for questions in [json.loads(text)]
    ]


def record(database: Database, request: Request) -> None:
    """Stores a request, in place of any that has the same questions."""
    text = json.dumps(request.questions)
    digest = hashlib.sha256(text.encode()).hexdigest()
    database.write("predict/request", digest=digest, questions=text, k=request.k, min_score=request.min_score)


def mark(database: Database, run: str | None) -> None:
    """Notes that the edges of all requests fit this run or, with None, that they are being changed."""
    database.using_reserve().write("predict/mark", run=run)


def forget(database: Database) -> None:
    database.using_reserve().write("predict/forget")


def write_edges(database: Database, rows: Iterable[Mapping[str, Any]], written: str) -> None:
    """Writes edges, and notes the time on each."""
    for batch in batches(rows, ROWS_IN_A_BATCH):
        database.require_room(len(batch) * EDGE_BYTES, "Writing the PREDICTED edges")
        database.write("predict/write", rows=batch, written=written)


def delete_edges(database: Database, but_written: str) -> None:
    """Deletes the edges that were written at any other time."""
    _delete(database, "predict/delete", written=but_written)


def count_edges(database: Database) -> int:
    return int(database.value("predict/count"))


def write_findings(
    database: Database, run: str, rules: Iterable[Mapping[str, Any]], unlikely: Sequence[Mapping[str, Any]]
) -> None:
    """Creates a run's `Rule` and `UnlikelyFact` nodes, in place of any that an earlier attempt left."""
    delete_findings(database, [run])
    database.write_all(
        statement("predict/write_rules", run=run, rows=rows) for rows in batches(rules, ROWS_IN_A_BATCH)
    )
    database.write("predict/write_unlikely", run=run, rows=list(unlikely))


def delete_findings(database: Database, runs: Sequence[str]) -> None:
    _delete(database, "predict/delete_findings", runs=list(runs))


def _delete(database: Database, query: str, **parameters: Any) -> None:
    while database.using_reserve().write(query, most=5 * ROWS_IN_A_BATCH, **parameters):
        pass
