"""Coordinates the ranks of a distributed job.

Rank 0 holds the lock, decides what to train and publishes. The other ranks train whatever it assigns. They
read the graph, and never write to it.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from sensegraph.core.settings import CORES
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.registry import MODELS
from sensegraph.embeddings.settings import VectorSettings
from sensegraph.embeddings.spec import TrainingContext
from sensegraph.embeddings.warm_start import LiveRun
from sensegraph.errors import UsageError
from sensegraph.graph import lease, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.results import Run
from sensegraph.training.articles import Articles
from sensegraph.training.config import Given
from sensegraph.training.feed import GraphFeed


@contextmanager
def process_group(distributed: bool) -> Iterator[ProcessGroup]:
    """Joins the ranks that torchrun started or, if the job is not distributed, yields a group of one."""
    if distributed:
        from sensegraph.embeddings.distributed.torch_group import joined

        with joined() as ranks:
            yield ranks
    else:
        yield SINGLE_PROCESS


def with_workers(given: Mapping[str, Given]) -> dict[str, Given]:
    """Divides a machine's cores among its ranks, unless the user has set `workers`."""
    workers = min(max(CORES // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1), 32)
    return {model: {"workers": workers} | own for model, own in given.items()}


def check_same_graph(ranks: ProcessGroup, database: Database) -> None:
    """Checks that every rank sees the lock that rank 0 has just taken, and so uses the same graph."""
    if ranks.world_size == 1:
        return
    ranks.all_gather(None)  # This is a barrier, which rank 0 reaches once it holds the lock.
    holders = ranks.all_gather((holder := lease.holder(database)) and vars(holder))
    if strays := [str(rank) for rank, its in enumerate(holders) if its != holders[0]]:
        raise UsageError(
            f"Rank {', '.join(strays)} is connected to another graph than rank 0. "
            "Give every machine the same NEO4J_URI."
        )


def assign(context: TrainingContext, model: str, settings: VectorSettings) -> None:
    """Tells the other ranks to train this model together with rank 0."""
    warm = context.live.warm if context.live else None
    task = {"model": model, "settings": asdict(settings), "warm": warm, "gated": context.gated}
    context.ranks.all_gather(task)


def finish(ranks: ProcessGroup, done: list[Run]) -> None:
    """Tells the other ranks that the job is over, and which runs it made."""
    ranks.all_gather(list(map(asdict, done)))


def follow(ranks: ProcessGroup, database: Database, given: Mapping[str, Given], cache: Path) -> list[Run]:
    """Trains what rank 0 assigns until it has finished, and returns its runs.

    Of the settings that this rank was `given`, only those that describe its machine are used.
    """
    check_same_graph(ranks, database)
    while isinstance(task := ranks.all_gather(None)[0], dict):
        spec, live = MODELS[task["model"]], None
        if task["warm"] is not None and (run := runs.live(database, spec.name)):
            live = LiveRun(runs.read_state(database, run), streaming.renames(database), task["warm"])
        local = spec.settings.names("machine")
        own = {name: value for name, value in given.get(spec.name, {}).items() if name in local}
        feed = GraphFeed(database, Articles(database, cache), ranks)
        context = TrainingContext(feed, live, task["gated"], None, ranks, cache)
        spec.train(context, spec.settings(**task["settings"] | own))
    return [Run(**each) for each in task]
