"""Makes a stored run the live one: a new run, one that was cut off, or the previous one."""

import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import takewhile
from threading import Event

import numpy as np

from sensegraph.core.progress import log
from sensegraph.core.vectors import Array, Vectors
from sensegraph.embeddings.mpme import state as mpme
from sensegraph.embeddings.settings import MODELS
from sensegraph.embeddings.transfer import state as transfer
from sensegraph.errors import TrainingError
from sensegraph.graph import publishing, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.graph.lease import Lease
from sensegraph.linking import link_probability
from sensegraph.results import Run

PLACES = {
    "mpme": ("Entity.embedding", "Sense.embedding", "Sense.context", "Word.embedding"),
    "transfer": (
        "Entity.factEmbedding",
        "Relation.embedding",
        "Relation.inverseEmbedding",
        "SENTENCE.embedding",
    ),
}


def vectors(model: str, state: Mapping[str, Array], dim: int) -> dict[str, Vectors]:
    """A run that had nothing left to train on has none."""
    if "entities" not in state:
        return dict.fromkeys(PLACES[model], Vectors([], np.empty((0, dim), np.float32)))
    return (mpme if model == "mpme" else transfer).vectors(state)  # type: ignore[no-any-return]


def release(database: Database, run: Run, tables: dict[str, Vectors], started: float) -> Run:
    """`started` is when its writing began."""
    with ThreadPoolExecutor(1) as thread, ExitStack() as stack:
        # Writing keeps the server busy, and counting this process.
        stack.callback((abandoned := Event()).set)
        counting = thread.submit(_link_counts, database, abandoned) if run.model == "mpme" else None
        publishing.publish(database, run, tables)
        seconds = {"write_seconds": round((written := time.monotonic()) - started, 1)}
        if counting:
            publishing.link_probabilities(database, *counting.result())
            seconds["count_seconds"] = round(time.monotonic() - written, 1)
    # A run that is restored keeps the times of its first release.
    return runs.go_live(database, replace(run, metrics=run.metrics | (seconds | run.metrics)))


def finish(database: Database) -> None:
    """Releases the runs that are marked for it, from wherever an earlier job got to."""
    runs.tidy(database)
    for run in (each for each in runs.every(database) if each.status == "publishing"):
        log.info("Publishing %s", run.id)
        if run.model in MODELS:
            release(database, run, _stored(database, run), time.monotonic())
        else:
            runs.go_live(database, run)


def rollback(job: Lease, model: str | None) -> list[Run]:
    """Of one model, or of those that the last job trained. Returns the runs that are live again."""
    database = job.database
    finish(database)
    if not runs.restored_by(database, job.id):
        runs.restore(database, _previous(runs.every(database), model), job.id)
        finish(database)
    return runs.restored_by(database, job.id)


def since(run: Run) -> str:
    """When the run, or the one that it was refreshed from, was trained from scratch."""
    return str(run.report.get("since", run.created))


def _link_counts(database: Database, abandoned: Event) -> tuple[list[str], Array, Array]:
    mentions, stored = streaming.mentions(database)
    articles = takewhile(lambda _: not abandoned.is_set(), streaming.articles(database))
    return mentions, stored, np.hstack(link_probability.count(mentions, articles))


def _previous(history: list[Run], model: str | None) -> list[Run]:
    published = [run for run in history if run.status in ("live", "undone") and run.model in MODELS]
    if model:
        models = [model]
    else:
        last = [
            run
            for run in published
            if run.report.get("job", run.id) == published[0].report.get("job", published[0].id)
        ]
        models = [run.model for run in last if run.status == "live"]
    found = [previous for each in models if (previous := runs.find(history, each, "previous"))]
    if not found:
        raise TrainingError(
            f"There is no previous {f'{model} ' if model else ''}run to go back to. "
            "Only the one before the live run is kept, and a rollback uses it up. See `sensegraph runs`."
        )
    vectors, linker = runs.find(history, "mpme", "live"), runs.find(history, "linker", "live")
    if vectors and linker and not linker.settings["files"] and runs.find(found, "mpme", "previous"):
        # A ranker that was trained for the vectors goes with them.
        earlier = runs.find(history, "linker", "previous")
        if earlier and earlier.created < vectors.created < linker.created:
            found.append(earlier)
    return found


def _stored(database: Database, run: Run) -> dict[str, Vectors]:
    state = runs.read_state(database, run)
    tables = vectors(run.model, state, run.settings["dim"])
    if "network.0.weight" in state and "hidden" not in state:
        # In format 1, a run kept f but not its values.
        from sensegraph.embeddings.path_ranker.predictor import hidden

        if patterns := sorted({each.pattern for each in streaming.sentences(database)}):
            tables["SENTENCE.embedding"] = hidden(state, run.settings, patterns)
    return tables
