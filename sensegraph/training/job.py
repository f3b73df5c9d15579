"""`train` and `refresh`: learn, compare with the live run, store, and release."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sensegraph.core.progress import log
from sensegraph.core.vectors import State, Trained
from sensegraph.embeddings.distributed.group import ProcessGroup
from sensegraph.embeddings.settings import LinkerSettings
from sensegraph.embeddings.warm_start import LiveRun
from sensegraph.errors import DivergedError, RejectedError, TrainingError
from sensegraph.graph import lease, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.loaders.documents import read_labelled
from sensegraph.results import Run
from sensegraph.training import config, coordinator, drift, gate, promotion
from sensegraph.training.checkpoints import CheckpointFile
from sensegraph.training.config import Given, ModelSettings
from sensegraph.training.data_snapshot import DataSnapshot
from sensegraph.training.feed import Learning

NEEDS = {"mpme": ("articles", "links"), "transfer": ("facts",)}
INTERRUPTED = {
    "mpme": "`nearest` in the links and text spaces, `link`, and queries on entity_embedding, "
    "sense_embedding and word_embedding",
    "transfer": "`nearest --space facts`, and queries on entity_fact_embedding and sentence_embedding",
}


@dataclass(frozen=True)
class TrainingRequest:
    command: str
    """`train` or `refresh`"""
    given: dict[str, Given]
    gated: bool
    force: bool = True


def run(connect: Callable[[], Database], order: TrainingRequest, cache: Path, distributed: bool) -> list[Run]:
    with coordinator.team(distributed) as ranks:
        if distributed:
            order = replace(order, given=coordinator.with_workers(order.given))
        if not ranks.is_main:
            return coordinator.follow(ranks, connect(), order.given, cache)
        coordinator.dismiss(ranks, done := _lead(connect(), order, cache, ranks))
    if any(each.status == "rejected" for each in done):
        raise RejectedError(done)
    return done


def _lead(database: Database, order: TrainingRequest, cache: Path, ranks: ProcessGroup) -> list[Run]:
    """A model that the graph has no data for is left out, unless that leaves none."""
    counts = streaming.counts(database)
    fed = [model for model in order.given if any(counts[kind] for kind in NEEDS[model])]
    # A refresh also takes away the vectors of a model whose data is gone.
    models = [
        each
        for each in order.given
        if each in fed or (order.command == "refresh" and runs.live(database, each))
    ]
    lacks = " or ".join(kind for model in order.given if model not in models for kind in NEEDS[model])
    if not models:
        raise TrainingError(f"The graph holds no {lacks} to train on. Add some with `sensegraph load`.")
    if lacks:
        log.info("Training only %s: the graph holds no %s", models[0], lacks)
    with lease.hold(database, order.command, json.dumps(asdict(order), sort_keys=True, default=str)) as held:
        coordinator.meet(ranks, database)
        promotion.finish(held.database)
        trainings = [_Training(held, order, model, model in fed, cache, ranks) for model in models]
        return [made for training in trainings if (made := training.run())]


def train_linker(connect: Callable[[], Database], paths: Sequence[Path], given: dict[str, Any]) -> Run:
    from sensegraph.linking import train
    from sensegraph.linking.linker import Linker
    from sensegraph.linking.ranker import Ranker

    settings, documents = LinkerSettings.of(given), read_labelled(paths)
    with lease.hold(connect(), "train linker", "") as held:
        promotion.finish(held.database)
        Linker(held.database, Ranker()).checked()
        return train.train(held.database, settings, [path.name for path in paths], documents)


class _Training:
    """Of one model. Its settings are checked when this is made."""

    def __init__(
        self,
        held: lease.Lease,
        order: TrainingRequest,
        model: str,
        fed: bool,
        cache: Path,
        ranks: ProcessGroup,
    ) -> None:
        self._held, self._database, self._order = held, held.database, order
        self._model, self._fed, self._cache, self._ranks = model, fed, cache, ranks
        self._live = live = runs.live(held.database, model)
        self._settings: ModelSettings
        if live and order.command == "refresh":
            self._settings = config.going_on(order.given[model], live)
        else:
            self._settings = config.from_scratch(model, order.given[model], live)
        if live and live.settings["dim"] != self._settings.dim:
            log.warning(
                "%s goes from %s to %s dimensions. While its vectors are written, %s will fail. "
                "Copies of the old vectors will not be comparable with the new.",
                *(model, live.settings["dim"], self._settings.dim, INTERRUPTED[model]),
            )

    def run(self) -> Run | None:
        inventory, live = DataSnapshot.of(self._database, self._model), self._live
        unchanged = live is not None and live.report.get("inventory") == inventory.digest
        if live and unchanged and live.report["job"] == self._held.id:
            log.info("%s was finished before this job was cut off", live.id)
            made: Run | None = live
        elif unchanged and not self._order.force:
            log.info("Nothing new for %s", self._model)
            made = None
        else:
            made = self._train(inventory)
        if self._model == "mpme":
            self._ready_linker()
        return made

    def _train(self, inventory: DataSnapshot) -> Run:
        database, settings, before = self._database, self._settings, self._live
        state = runs.read_state(database, before) if before else {}
        live = None
        if before and "entities" in state and before.settings["dim"] == settings.dim:
            live = LiveRun(state, streaming.renames(database), warm=self._order.command == "refresh")
        log.info("%s %s", "Refreshing" if live and live.warm else "Training", self._model)
        recipe = [before and before.id, inventory.digest, self._order.command, self._order.gated]
        checkpoints = CheckpointFile(
            self._cache / "checkpoints",
            [database.credentials.bolt, database.credentials.database, self._model],
            [*recipe, asdict(settings) | {"workers": None}],
        )
        try:
            trained = self._learn(inventory, live, checkpoints)
        except DivergedError:
            checkpoints.delete()
            raise
        report: dict[str, Any] = {
            "command": self._order.command,
            "job": self._held.id,
            "inventory": inventory.digest,
        }
        if before:
            report |= {"replaces": before.id, "data": inventory.changes(state)}
            report |= self._compared(before, state, trained)
            if live and live.warm:
                report["since"] = promotion.since(before)
        passed = all(check["passed"] for check in report.get("gate", {}).values())
        kept = trained.state | inventory.state if passed else None
        started = time.monotonic()
        made = runs.record(database, self._model, asdict(settings), trained.metrics, report, kept)
        checkpoints.delete()
        return promotion.release(database, made, trained.vectors, started) if passed else made

    def _learn(self, inventory: DataSnapshot, live: LiveRun | None, checkpoints: CheckpointFile) -> Trained:
        database, settings = self._database, self._settings
        if not self._fed:
            return Trained(promotion.vectors(self._model, {}, settings.dim), {}, {"entities": 0})
        learning = Learning(
            database, self._ranks, self._cache, live, self._order.gated, inventory, checkpoints
        )
        coordinator.assign(learning, self._model, settings)
        trained = learning.run(settings)
        if not all(np.isfinite(table.values).all() for table in trained.vectors.values()):
            raise DivergedError(self._model, settings.epochs)
        return trained

    def _compared(self, before: Run, state: State, trained: Trained) -> dict[str, Any]:
        ids = streaming.renames(self._database)
        old = {
            place: table.renamed(ids) if place.startswith(("Entity", "Sense")) else table
            for place, table in promotion.vectors(self._model, state, before.settings["dim"]).items()
        }
        report = drift.report(self._database, old, trained.vectors)
        if self._order.gated and self._model == "mpme":
            held_out = bool(before.metrics.get("held_out") and trained.metrics.get("held_out"))
            report["gate"] = gate.of_mpme(self._database, old, trained.vectors, held_out)
        elif "probes" in trained.state:
            report["gate"] = gate.of_transfer(old, trained)
        return report

    def _ready_linker(self) -> None:
        """The ranker reads cosines, which a refresh keeps in scale. Vectors from scratch need a new one."""
        from sensegraph.linking import train

        vectors, linker = runs.live(self._database, "mpme"), runs.live(self._database, "linker")
        if not (vectors and vectors.metrics.get("held_out")) or (
            linker and linker.created > promotion.since(vectors)
        ):
            return
        if linker and linker.settings["files"]:
            log.info("The linker keeps what it learnt from %s", ", ".join(linker.settings["files"]))
            return
        log.info("Training linker")
        try:
            train.train(self._database, LinkerSettings(self._settings.seed, self._settings.workers))
        except TrainingError as error:
            log.warning("The linker was not trained. %s", error)
