"""Reads and writes `Run` nodes, each of which records one training of one model.

A run's status goes from `storing` to `publishing` to `live`. The next live run makes it `previous`, and the
one after that `retired`. A run is `rejected` by the gate, `undone` by a rollback, or `failed` if it was cut
off before it was stored whole.
"""

import json
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, overload

from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.graph import run_state
from sensegraph.graph.database import Database, Statements
from sensegraph.results import Run

LOG_BYTES = 2 << 30
"""About the most that the transaction log of a managed server grows by during a job."""


def every(database: Database) -> list[Run]:
    """Returns all runs, newest first."""
    return [
        Run(id, model, status, created, *map(json.loads, texts))
        for id, model, status, created, *texts in database.rows("lookup/runs")
    ]


def current(database: Database) -> list[Run]:
    """Returns the live runs, and any run that is being published or was cut off during that."""
    return [run for run in every(database) if run.status in ("live", "publishing")]


def live(database: Database, model: str) -> Run | None:
    return find(every(database), model, "live")


def find(runs: Iterable[Run], model: str, status: str) -> Run | None:
    return next((run for run in runs if run.model == model and run.status == status), None)


def since(run: Run) -> str:
    """Returns when this run, or the run that it was refreshed from, was trained from scratch."""
    return str(run.report.get("since", run.created))


def extent(database: Database) -> tuple[Any, ...]:
    """Returns a cheap cache key, which changes whenever a run that is held in memory must be read again."""
    return tuple(database.rows("lookup/extent")[0])


def record(
    database: Database,
    model: str,
    settings: dict[str, Any],
    metrics: dict[str, float],
    report: dict[str, Any],
    state: Mapping[str, AnyArray] | None,
) -> Run:
    """Stores a run whole, and only then marks it for publishing. Without a state, the run is rejected."""
    now = datetime.now(UTC)
    id = f"{model}-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    status = "rejected" if state is None else "storing"
    run = Run(id, model, status, now.isoformat(timespec="milliseconds"), settings, metrics, report)
    texts = {name: json.dumps(getattr(run, name)) for name in ("settings", "metrics", "report")}
    if state is not None:
        # The transaction log holds the state a second time, until the next checkpoint.
        size = sum(array.nbytes for array in state.values())
        database.require_room(size + min(size, LOG_BYTES), "Storing the run")
    database.write("run/create", run=vars(run) | texts)
    if state is None:
        return run
    run_state.write(database, run, state)
    database.write("run/update", id=id, properties={"status": "publishing"})
    return replace(run, status="publishing")


@overload
def read_state(database: Database, run: Run) -> run_state.StoredState[Array]: ...
@overload
def read_state(
    database: Database, run: Run, storage: Storage, on_demand: bool = False
) -> run_state.StoredState[AnyArray]: ...
def read_state(
    database: Database, run: Run, storage: Storage = IN_MEMORY, on_demand: bool = False
) -> run_state.StoredState[AnyArray]:
    """Opens the state of a live, previous or publishing run. `StoredState` explains the arguments."""
    return run_state.StoredState(database, run, storage, on_demand)


def is_lean(run: Run) -> bool:
    """Says whether a run was trained with `--lean`. Runs of earlier releases lack that setting."""
    return bool(run.settings.get("lean"))


def is_fresh(database: Database, run: Run) -> bool:
    """Says whether a run has never been live, and no data has changed since its job began."""
    return bool(database.value("run/is_fresh", id=run.id))


def note_written(transaction: Statements, run: Run, count: int) -> None:
    """Shows on the node of a run that is being published how many of its vectors are on the graph."""
    if run.status == "publishing":
        transaction.rows("run/update", id=run.id, properties={"written": count})


def go_live(database: Database, run: Run) -> Run:
    """Makes a published run the live one. Only this run and the one before it keep their state."""
    database.write("run/go_live", id=run.id, metrics=json.dumps(run.metrics))
    run_state.drop(database, "retired")
    return replace(run, status="live")


def restore(database: Database, previous: Iterable[Run], job: str) -> None:
    """Marks these runs, in one transaction, to be published again by the rollback with the id `job`."""
    ids, properties = [run.id for run in previous], {"status": "publishing", "restoredBy": job}
    database.in_transaction(lambda tx: [tx.rows("run/update", id=id, properties=properties) for id in ids])


def restored_by(database: Database, job: str) -> list[Run]:
    ids = database.value("run/restored", job=job)
    return [run for run in every(database) if run.id in ids]


def tidy(database: Database) -> None:
    """Marks half-stored runs as failed, and deletes the states that are no longer needed.

    The state of an undone run outlives its rollback until now, since a reader may have been using it.
    """
    database.using_reserve().write("run/give_up")
    run_state.drop(database, "retired", "failed", "undone")
