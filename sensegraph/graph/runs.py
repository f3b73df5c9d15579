"""`Run` nodes, and the state that each keeps for a later run to train on from."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import safetensors.numpy

from sensegraph.core.vectors import State
from sensegraph.graph.database import Database, Statements
from sensegraph.results import Run

CHUNK_BYTES = 4 << 20


def current(database: Database) -> list[Run]:
    """The live runs, and any that is publishing or was cut off while it did."""
    return [run for run in every(database) if run.status in ("live", "publishing")]


def live(database: Database, model: str) -> Run | None:
    return find(every(database), model, "live")


def find(runs: Iterable[Run], model: str, status: str) -> Run | None:
    return next((run for run in runs if run.model == model and run.status == status), None)


def extent(database: Database) -> tuple[Any, ...]:
    """Quick to ask, and different whenever a run held in memory needs reading again."""
    return tuple(database.rows("lookup/extent")[0])


def every(database: Database) -> list[Run]:
    """Newest first."""
    return [
        Run(id, model, status, created, *map(json.loads, texts))
        for id, model, status, created, *texts in database.rows("lookup/runs")
    ]


def record(
    database: Database,
    model: str,
    settings: dict[str, Any],
    metrics: dict[str, float],
    report: dict[str, Any],
    state: State | None,
) -> Run:
    """Stores a run whole, and only then marks it for publishing. One without a state is rejected."""
    now = datetime.now(UTC)
    id = f"{model}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    status = "rejected" if state is None else "storing"
    run = Run(id, model, status, now.isoformat(timespec="milliseconds"), settings, metrics, report)
    texts = {name: json.dumps(getattr(run, name)) for name in ("settings", "metrics", "report")}
    database.write("run/create", run=vars(run) | texts)
    if state is None:
        return run
    data = safetensors.numpy.save(state)
    for part, start in enumerate(range(0, len(data), CHUNK_BYTES)):
        database.write("run/store_state", id=id, part=part, data=data[start : start + CHUNK_BYTES])
    database.write("run/update", id=id, properties={"status": "publishing"})
    return replace(run, status="publishing")


def written(database: Database, run: Run) -> int | None:
    count: int | None = database.value("run/written", id=run.id)
    return count


def note_written(transaction: Statements, run: Run, count: int) -> None:
    transaction.rows("run/update", id=run.id, properties={"written": count})


def go_live(database: Database, run: Run) -> Run:
    """Only this run and the one before it keep their state."""
    database.write("run/go_live", id=run.id, metrics=json.dumps(run.metrics))
    _drop_states(database, "retired")
    return replace(run, status="live")


def restore(database: Database, previous: Iterable[Run], job: str) -> None:
    """Marks these runs, all at once, to be published again."""
    with database.writing() as transaction:
        for run in previous:
            transaction.rows("run/update", id=run.id, properties={"status": "publishing", "restoredBy": job})


def restored_by(database: Database, job: str) -> list[Run]:
    ids = database.value("run/restored", job=job)
    return [run for run in every(database) if run.id in ids]


def tidy(database: Database) -> None:
    """Clears up after earlier jobs. An undone run's state was left for any reader who was at it."""
    database.write("run/give_up")
    _drop_states(database, "retired", "failed", "undone")


def read_state(database: Database, run: Run) -> State:
    return safetensors.numpy.load(b"".join(row[0] for row in database.stream("run/read_state", id=run.id)))


def _drop_states(database: Database, *statuses: str) -> None:
    while database.write("run/drop_old_state", statuses=list(statuses)):
        pass
