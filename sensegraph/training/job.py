"""Runs a whole `train` or `refresh`: takes the lock, and trains each model that has data in turn."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sensegraph.core.progress import log
from sensegraph.core.settings import Settings
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.registry import MODELS, fact_model, linking_model
from sensegraph.errors import RejectedError, TrainingError, UsageError
from sensegraph.graph import lease, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.linking.documents import update_anchors, update_mentions
from sensegraph.loaders.documents import read_labelled
from sensegraph.results import Run
from sensegraph.training import coordinator, promotion
from sensegraph.training.config import TrainingRequest
from sensegraph.training.pipeline import Pipeline


def run(
    connect: Callable[[], Database], request: TrainingRequest, cache: Path, distributed: bool
) -> list[Run]:
    """Carries out the request, and returns the runs that it made. Every rank of a job calls this."""
    if not request.linker and linking_model() not in request.given:
        command = " ".join([request.command, *request.given])
        raise UsageError(f"`{command}` never trains the linker. Leave out --no-linker.")
    if request.valid is not None and fact_model() not in request.given:
        command = " ".join([request.command, *request.given])
        raise UsageError(f"`{command}` takes no --valid, which is for the model {fact_model()}.")
    with coordinator.process_group(distributed) as ranks:
        if distributed:
            request = replace(request, given=coordinator.with_workers(request.given))
        if not ranks.is_main:
            return coordinator.follow(ranks, connect(), request.given, cache)
        coordinator.finish(ranks, done := _lead(connect(), request, cache, ranks))
    if any(each.status == "rejected" for each in done):
        raise RejectedError(done)
    return done


def train_linker(
    connect: Callable[[], Database], paths: Sequence[Path], given: Mapping[str, Any], cache: Path
) -> Run:
    """Trains the linker alone, on the labelled documents in these files or else on held-out articles."""
    from sensegraph.linking.linker import Linker
    from sensegraph.linking.ranker import Ranker
    from sensegraph.linking.train import train

    if unknown := sorted(given.keys() - Settings.names()):
        raise UsageError(f"linker has no setting {unknown[0]}.")
    settings, documents = Settings.of(given), read_labelled(paths)
    with lease.hold(connect(), "train linker", "") as held:
        promotion.finish(held.database, cache)
        Linker(held.database, Ranker()).checked()
        trained = train(held.database, settings, [path.name for path in paths], documents)
        update_mentions(held.database)
        return trained


def _lead(database: Database, request: TrainingRequest, cache: Path, ranks: ProcessGroup) -> list[Run]:
    """Does rank 0's part. A model that the graph has no data for is left out, unless that leaves none."""
    counts = streaming.counts(database)
    with_data = [model for model in request.given if any(counts[kind] for kind in MODELS[model].needs)]
    # A refresh also takes away the vectors of a model whose data has been removed.
    models = [
        model
        for model in request.given
        if model in with_data or (request.command == "refresh" and runs.live(database, model))
    ]
    needed = (kind for model in request.given if model not in models for kind in MODELS[model].needs)
    lacking = " or ".join(dict.fromkeys(needed))
    if not models:
        raise TrainingError(f"The graph holds no {lacking} to train on. Add some with `sensegraph load`.")
    if lacking:
        log.info("Training only %s: the graph holds no %s", " and ".join(models), lacking)
    if request.command == "refresh" and not request.valid and _was_passed_over(database, models):
        models.remove(fact_model())
        log.info("Leaving out %s, which was never trained. `train %s` adds it.", fact_model(), fact_model())
    asked = {name: value for name, value in vars(request).items() if name not in ("linker", "valid")}
    asked |= {"valid": request.valid_digest} if request.valid else {}
    intent = json.dumps(asked, sort_keys=True, default=str)
    with lease.hold(database, request.command, intent) as held:
        coordinator.check_same_graph(ranks, database)
        promotion.finish(held.database, cache)
        update_anchors(held.database)  # A killed load may have left that undone.
        # All pipelines are made first, so that a bad setting is refused before anything is trained.
        pipelines = {}
        for model in models:
            alone = MODELS[model].ranks_facts
            try:
                own = SINGLE_PROCESS if alone else ranks
                pipelines[model] = Pipeline(held, request, MODELS[model], counts, cache, own)
            except TrainingError as error:
                if not alone or len(models) == 1 or request.valid:
                    raise
                log.warning("Leaving out %s. %s", model, error)
        done = []
        for model, pipeline in pipelines.items():
            if made := pipeline.run():
                done.append(made)
            if model == linking_model():
                settings = Settings(pipeline.settings.seed, pipeline.settings.workers)
                _update_linker(held.database, settings, request.linker)
        if request.linker and linking_model() in models:
            update_mentions(held.database)
        promotion.update_derived(held.database, cache)
        return done


def _was_passed_over(database: Database, models: Sequence[str]) -> bool:
    """Says whether the facts were trained on, but not by the model that predicts them.

    Refreshes then go on taking the time and the memory that they were planned for.
    """
    name = fact_model()
    alike = (each for each in models if MODELS[each].needs == MODELS[name].needs)
    return (
        name in models and not runs.live(database, name) and any(runs.live(database, each) for each in alike)
    )


def _update_linker(database: Database, settings: Settings, wanted: bool) -> None:
    """Trains the linker if the vectors that it reads were trained from scratch after it was.

    The linker's features are cosines. A refresh keeps those on the same scale, so it needs no new linker.
    If a linker is due but not `wanted`, the user is told how to train it later.
    """
    vectors, linker = runs.live(database, linking_model()), runs.live(database, "linker")
    if not (vectors and vectors.metrics.get("held_out")):
        return
    if linker and linker.created > runs.since(vectors):
        return
    if linker and linker.settings["files"]:
        log.info("The linker keeps what it learnt from %s", ", ".join(linker.settings["files"]))
        return
    if not wanted:
        log.info(
            "Skipping the linker. Until you run `sensegraph train linker`, `link` uses %s",
            f"the ranker of {linker.id}" if linker else "a fixed formula",
        )
        return
    from sensegraph.linking.train import train

    log.info("Training linker")
    try:
        train(database, settings)
    except TrainingError as error:
        log.warning("The linker was not trained. %s", error)
