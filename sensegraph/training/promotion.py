"""Makes a stored run the live one. It may be a new run, one that was cut off, or the previous one."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from sensegraph.core.array_cache import QUERY_CACHE, ArrayCache
from sensegraph.core.disk_array import AnyArray
from sensegraph.core.progress import log
from sensegraph.core.spaces import Space
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.core.vectors import EmbeddingTable, Vectors
from sensegraph.embeddings.registry import MODELS, linking_model
from sensegraph.embeddings.spec import Tables
from sensegraph.embeddings.warm_start import SEEN
from sensegraph.errors import TrainingError
from sensegraph.graph import changes, publishing, runs
from sensegraph.graph.database import Database
from sensegraph.graph.lease import Lease
from sensegraph.graph.run_state import TOKENIZER_VERSION
from sensegraph.linking import documents
from sensegraph.prediction import findings, write_back
from sensegraph.results import Run
from sensegraph.similarity import knn_graph, own_nodes
from sensegraph.training import link_probabilities
from sensegraph.training.articles import Articles
from sensegraph.training.feed import GraphFeed

LARGE_STATE = 32 << 20
"""A larger state is published from a copy on disk, whatever the job's memory cap, if it has one at all."""


def is_trained(state: Mapping[str, AnyArray]) -> bool:
    """Says whether a trainer added anything to a state. None did if the model's data had all been removed."""
    return any(name != TOKENIZER_VERSION and not name.startswith(SEEN) for name in state)


def vectors(model: str, state: Mapping[str, AnyArray], dim: int) -> Tables:
    """Returns the vectors that a run with this state publishes. They are empty if it was not trained."""
    spec = MODELS[model]
    if is_trained(state):
        return spec.vectors(state)
    return dict.fromkeys(map(str, spec.spaces), Vectors([], np.empty((0, dim), np.float32)))


def stored_vectors(database: Database, articles: Articles, run: Run, storage: Storage = IN_MEMORY) -> Tables:
    """Returns a stored run's vectors. Those of a large run are fetched only as their rows are taken."""
    if not storage.on_disk and runs.read_state(database, run).nbytes > LARGE_STATE:
        storage = Storage(articles.cache)
    state: Mapping[str, AnyArray] = runs.read_state(database, run, storage, on_demand=True)
    if upgrade := MODELS[run.model].upgrade_state:
        state = upgrade(state, run.settings, GraphFeed(database, articles))
    return vectors(run.model, state, run.settings["dim"])


def by_space(model: str, tables: Tables) -> dict[Space, EmbeddingTable]:
    """Pairs each of a model's spaces with its table."""
    return {space: tables[str(space)] for space in MODELS[model].spaces}


def promote(
    database: Database,
    articles: Articles,
    run: Run,
    tables: Tables,
    started: float,
    state: Mapping[str, AnyArray] | None = None,
) -> Run:
    """Writes a stored run's vectors back and makes it live.

    `started` is when its writing began, and the `state` is given only by the job that has just trained it.
    """
    if runs.is_lean(run) and tables:
        log.info("%s is lean, so it builds no vector index and puts no vector on a fact", run.id)
    with link_probabilities.updating(database, articles, run, is_new=state is not None) as update:
        publishing.publish(database, run, by_space(run.model, tables))
        if MODELS[run.model].ranks_facts:
            stored = state or runs.read_state(database, run, Storage(articles.cache), on_demand=True)
            findings.publish(database, run, stored if is_trained(stored) else None)
        seconds = {"write_seconds": round((written := time.monotonic()) - started, 1)}
        if update:
            update()
            seconds["count_seconds"] = round(time.monotonic() - written, 1)
        # A run that a rollback restores keeps the times of its first promotion.
        return runs.go_live(database, replace(run, metrics=run.metrics | (seconds | run.metrics)))


def restore_vectors(database: Database, articles: Articles, run: Run, storage: Storage = IN_MEMORY) -> int:
    """Puts the live run's vectors back on data that was removed and loaded again, and returns how many."""
    log.info("Checking the vectors of %s", run.id)
    tables = by_space(run.model, stored_vectors(database, articles, run, storage))
    with link_probabilities.updating(database, articles, run, is_new=False) as update:
        restored = publishing.publish(database, run, tables)
        if update:
            update()
    changes.clear(database, run)
    return restored


def finish(database: Database, cache: Path) -> None:
    """Promotes every run that is marked for publishing, going on from where an earlier job stopped."""
    runs.tidy(database)
    for run in (each for each in runs.every(database) if each.status == "publishing"):
        log.info("Publishing %s", run.id)
        if run.model in MODELS:
            articles = Articles(database, cache)
            promote(database, articles, run, stored_vectors(database, articles, run), time.monotonic())
        else:
            runs.go_live(database, run)


def rollback(lease: Lease, model: str | None, cache: Path) -> list[Run]:
    """Rolls back one model, or the models that the last job trained. Returns the runs that are live again."""
    database = lease.database
    finish(database, cache)
    if not runs.restored_by(database, lease.id):
        runs.restore(database, _previous(runs.every(database), model), lease.id)
        finish(database, cache)
    documents.update_mentions(database, all=False)
    update_derived(database, cache)
    return runs.restored_by(database, lease.id)


def update_derived(database: Database, cache: Path) -> None:
    """Makes any `SIMILAR_TO` and `PREDICTED` edges, and any vectors on the user's nodes, fit the live runs.

    A job ends with this.
    """
    knn_graph.follow(database, ArrayCache(cache / QUERY_CACHE))
    write_back.follow(database, ArrayCache(cache / QUERY_CACHE))
    own_nodes.follow(database)


def _previous(history: list[Run], model: str | None) -> list[Run]:
    """Returns the runs that a rollback restores."""
    published = [run for run in history if run.status in ("live", "undone") and run.model in MODELS]
    if model:
        models = [model]
    else:
        models = [run.model for run in published if run.status == "live" and _job(run) == _job(published[0])]
    found = [previous for each in models if (previous := runs.find(history, each, "previous"))]
    if not found:
        raise TrainingError(
            f"There is no previous {f'{model} ' if model else ''}run to go back to. "
            "Only the one before the live run is kept, and a rollback uses it up. See `sensegraph runs`."
        )
    vectors, linker = runs.find(history, linking_model(), "live"), runs.find(history, "linker", "live")
    if vectors and linker and not linker.settings["files"] and runs.find(found, vectors.model, "previous"):
        # A linker that was trained for the vectors which are being undone is undone with them.
        earlier = runs.find(history, "linker", "previous")
        if earlier and earlier.created < vectors.created < linker.created:
            found.append(earlier)
    return found


def _job(run: Run) -> str:
    """Returns the id of the job that made a run. A run of format 1 counts as a job of its own."""
    return str(run.report.get("job", run.id))
