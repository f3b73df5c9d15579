"""What rank 0 tells the other ranks, and how they follow it. They read the graph, and never write to it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.settings import CORES, MODELS
from sensegraph.embeddings.warm_start import LiveRun
from sensegraph.errors import UsageError
from sensegraph.graph import lease, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.results import Run
from sensegraph.training.config import OF_THE_MACHINE, Given, ModelSettings
from sensegraph.training.feed import Learning


@contextmanager
def team(distributed: bool) -> Iterator[ProcessGroup]:
    if distributed:
        from sensegraph.embeddings.distributed.torch_group import joined

        with joined() as ranks:
            yield ranks
    else:
        yield SINGLE_PROCESS


def with_workers(given: Mapping[str, Given]) -> dict[str, Given]:
    """The ranks on a machine divide its cores."""
    workers = min(max(CORES // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1), 32)
    return {model: {"workers": workers} | own for model, own in given.items()}


def meet(ranks: ProcessGroup, database: Database) -> None:
    """Once rank 0 holds the lock, all must see that it does."""
    if ranks.world_size == 1:
        return
    ranks.all_gather(None)
    holders = ranks.all_gather((holder := lease.holder(database)) and vars(holder))
    if strays := [str(rank) for rank, its in enumerate(holders) if its != holders[0]]:
        raise UsageError(
            f"Rank {', '.join(strays)} is connected to another graph than rank 0. "
            "Give every machine the same NEO4J_URI."
        )


def assign(learning: Learning, model: str, settings: ModelSettings) -> None:
    warm = learning.live.warm if learning.live else None
    task = {"model": model, "settings": asdict(settings), "warm": warm, "gated": learning.gated}
    learning.ranks.all_gather(task)


def dismiss(ranks: ProcessGroup, done: list[Run]) -> None:
    ranks.all_gather(list(map(asdict, done)))


def follow(ranks: ProcessGroup, database: Database, given: Mapping[str, Given], cache: Path) -> list[Run]:
    """Of `given`, only what belongs to this machine counts. Returns rank 0's runs."""
    meet(ranks, database)
    while isinstance(task := ranks.all_gather(None)[0], dict):
        model, live = task["model"], None
        if task["warm"] is not None and (run := runs.live(database, model)):
            live = LiveRun(runs.read_state(database, run), streaming.renames(database), task["warm"])
        own = {name: value for name, value in given.get(model, {}).items() if name in OF_THE_MACHINE}
        Learning(database, ranks, cache, live, task["gated"]).run(MODELS[model](**task["settings"] | own))
    return [Run(**each) for each in task]
