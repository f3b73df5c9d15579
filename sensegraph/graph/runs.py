"""`Run` nodes, and the state that each keeps for a later run to train on from."""

import json
import secrets
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import safetensors.numpy

from sensegraph.graph.database import Database
from sensegraph.results import Run
from sensegraph.vectors import Array

CHUNK_BYTES = 4 << 20


def current(database: Database) -> list[Run]:
    """The live runs, and any that is publishing or was cut off while it did."""
    return [run for run in every(database) if run.status in ("live", "publishing")]


def live(database: Database, model: str) -> Run | None:
    return next((run for run in every(database) if run.model == model and run.status == "live"), None)


def extent(database: Database) -> tuple[Any, ...]:
    """Quick to ask, and different whenever a run held in memory needs reading again."""
    return tuple(database.rows("lookup/extent")[0])


def every(database: Database) -> list[Run]:
    """Newest first."""
    return [
        Run(id, model, status, created, json.loads(settings), json.loads(metrics))
        for id, model, status, created, settings, metrics in database.rows("lookup/runs")
    ]


def begin(database: Database, model: str, settings: dict[str, Any], state: dict[str, Array]) -> Run:
    now = datetime.now(UTC)
    id = f"{model}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    run = Run(id, model, "publishing", now.isoformat(timespec="milliseconds"), settings, {})
    database.rows(
        "publish/create_run",
        id=id,
        model=model,
        created=run.created,
        settings=json.dumps(settings),
        metrics="{}",
    )
    data = safetensors.numpy.save(state)
    for part, start in enumerate(range(0, len(data), CHUNK_BYTES)):
        database.rows("publish/store_state", id=id, part=part, data=data[start : start + CHUNK_BYTES])
    return run


def go_live(database: Database, run: Run, metrics: dict[str, float]) -> Run:
    """Only this run and the one before it keep their state."""
    database.rows("publish/go_live", id=run.id, model=run.model, metrics=json.dumps(metrics))
    database.rows("publish/drop_old_state")
    return replace(run, status="live", metrics=metrics)


def read_state(database: Database, run: Run) -> dict[str, Array]:
    return safetensors.numpy.load(
        b"".join(row[0] for row in database.stream("publish/read_state", id=run.id))
    )
