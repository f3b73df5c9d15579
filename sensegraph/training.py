"""Streams the graph through a trainer, and writes back what it learnt."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from sensegraph.embeddings.settings import MODELS, LinkerSettings, MpmeSettings, TransferSettings, settings_of
from sensegraph.errors import DivergedError, TrainingError, UsageError
from sensegraph.graph import paths, publishing, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.linking import FEWEST_HELD_OUT, occurrences
from sensegraph.loaders.documents import read_labelled
from sensegraph.progress import counted, log
from sensegraph.results import Run
from sensegraph.vectors import Trained

Plan = dict[str, MpmeSettings | TransferSettings]
NEEDS = {"mpme": ("articles", "links"), "transfer": ("facts",)}
PATHS_OF_A_PAIR = 20


def plan(model: str | None, given: dict[str, Any]) -> Plan:
    """The settings of each model to train. Each takes those of `given` that it has."""
    if model is not None and model not in MODELS:
        raise UsageError(f'There is no model "{model}". Choose from {", ".join(MODELS)}, linker.')
    names = {name: {each.name for each in fields(MODELS[name])} for name in ([model] if model else MODELS)}
    if unknown := sorted(given.keys() - set().union(*names.values())):
        raise UsageError(f"{model or 'Training'} has no setting {unknown[0]}.")
    return {
        name: settings_of(
            name, {key: value for key, value in given.items() if key in own and value is not None}
        )
        for name, own in names.items()
    }


def train(database: Database, planned: Plan, cache: Path) -> list[Run]:
    """A model that the graph has no data for is left out, unless that leaves none."""
    counts = streaming.counts(database)
    possible = [model for model in planned if any(counts[kind] for kind in NEEDS[model])]
    lacks = " or ".join(kind for model in planned if model not in possible for kind in NEEDS[model])
    if not possible:
        raise TrainingError(f"The graph holds no {lacks} to train on. Add some with `sensegraph load`.")
    if lacks:
        log.info("Training only %s: the graph holds no %s", possible[0], lacks)
    return [_run(database, model, planned[model], cache) for model in possible]


def train_linker(connect: Callable[[], Database], paths: Sequence[Path], given: dict[str, Any]) -> Run:
    from sensegraph.linking import lessons
    from sensegraph.linking.linker import Linker
    from sensegraph.linking.ranker import Ranker

    settings, documents = LinkerSettings.of(given), read_labelled(paths)
    database = Linker(connect(), Ranker()).checked().database
    return lessons.train(database, settings, [path.name for path in paths], documents)


def _run(database: Database, model: str, settings: MpmeSettings | TransferSettings, cache: Path) -> Run:
    log.info("Training %s", model)
    trained = _learn(database, settings, cache)
    if not all(np.isfinite(table.values).all() for table in trained.vectors.values()):
        raise DivergedError(model, settings.epochs)
    started = time.monotonic()
    run = runs.begin(database, model, asdict(settings), trained.state)
    publishing.publish(database, trained.vectors)
    metrics = {**trained.metrics, "write_seconds": round(time.monotonic() - started, 1)}
    if model == "mpme":
        log.info("Counting link probabilities")
        started, mentions = time.monotonic(), streaming.mentions(database)
        publishing.link_probabilities(
            database, mentions, *occurrences.count(mentions, streaming.articles(database))
        )
        metrics["count_seconds"] = round(time.monotonic() - started, 1)
    run = runs.go_live(database, run, metrics)
    if run.metrics.get("held_out"):
        _ready_linker(database, LinkerSettings(settings.seed, settings.workers))
    return run


def _ready_linker(database: Database, settings: LinkerSettings) -> None:
    from sensegraph.linking import lessons

    if (live := runs.live(database, "linker")) and live.settings["files"]:
        log.info("The linker keeps what it learnt from %s", ", ".join(live.settings["files"]))
        return
    log.info("Training linker")
    try:
        lessons.train(database, settings)
    except TrainingError as error:
        log.warning("The linker was not trained. %s", error)


def _learn(database: Database, settings: MpmeSettings | TransferSettings, cache: Path) -> Trained:
    # The trainers are imported here, since PyTorch and Numba take seconds that no other command should pay.
    if isinstance(settings, TransferSettings):
        from sensegraph.embeddings.transfer import training as transfer
        from sensegraph.embeddings.transfer.language import Language

        language = Language(
            streaming.sentences(database),
            streaming.known(database),
            lambda pairs: paths.shortest(database, counted("find paths", pairs, " pairs"), PATHS_OF_A_PAIR),
        )
        return transfer.train(streaming.facts(database), settings, language)
    from sensegraph.embeddings.mpme.training import train as train_mpme

    held_out = set(streaming.held_out(database)) if settings.hold_out else set()
    if len(held_out) < FEWEST_HELD_OUT:
        held_out = set()
    cache.mkdir(parents=True, exist_ok=True)
    # The file has no name, so the system frees it even if this process is killed.
    with tempfile.TemporaryFile(dir=cache) as tokens:
        return train_mpme(streaming.texts(database), streaming.outlinks(database), tokens, settings, held_out)
