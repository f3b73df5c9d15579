"""Takes one model through a job: trains it, compares it with the live run, stores it and promotes it."""

import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from importlib import import_module
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from sensegraph.core.disk_array import AnyArray
from sensegraph.core.progress import log
from sensegraph.core.records import Triple
from sensegraph.embeddings.distributed.group import ProcessGroup
from sensegraph.embeddings.registry import linking_model
from sensegraph.embeddings.spec import Baseline, ModelSpec, Trained, TrainingContext
from sensegraph.embeddings.warm_start import LiveRun
from sensegraph.errors import DivergedError
from sensegraph.graph import lookup, runs, schema, streaming
from sensegraph.graph.lease import Lease
from sensegraph.results import Run
from sensegraph.text import tokenizer
from sensegraph.training import config, coordinator, drift, gate, promotion
from sensegraph.training.articles import Articles
from sensegraph.training.checkpoints import CheckpointFile
from sensegraph.training.data_snapshot import DataSnapshot
from sensegraph.training.feed import GraphFeed
from sensegraph.training.staleness import is_behind


class Pipeline:
    """The work of one job on one model, as rank 0 does it. Making it checks the settings and the memory."""

    def __init__(
        self,
        lease: Lease,
        request: config.TrainingRequest,
        spec: ModelSpec[Any],
        counts: Mapping[str, int],
        cache: Path,
        ranks: ProcessGroup,
    ) -> None:
        self._job, self._database, self._request = lease.id, lease.database, request
        self._spec, self._cache, self._ranks, self._lease = spec, cache, ranks, lease
        self._has_data = any(counts[kind] for kind in spec.needs)
        self._articles = Articles(lease.database, cache)
        self._live = live = runs.live(lease.database, spec.name)
        self._refreshing = request.command == "refresh"
        if live and self._refreshing:
            self.settings = config.for_refresh(request.given[spec.name], live)
        else:
            default = {"lean": schema.is_lean(lease.database)}
            self.settings = config.for_training(spec.name, default | request.given[spec.name], live)
        self._storage = coordinator.plan(ranks, spec, self.settings, counts, live, cache)
        self._valid = request.valid_digest if spec.ranks_facts else None
        if live and spec.spaces and live.settings["dim"] != self.settings.dim:
            log.warning(
                "%s goes from %s to %s dimensions. While its vectors are written, %s will fail. "
                "Copies of the old vectors will not be comparable with the new.",
                *(spec.name, live.settings["dim"], self.settings.dim, _readers(spec)),
            )

    def run(self) -> Run | None:
        """Returns the job's run of this model, or None if a refresh finds nothing new to train on."""
        spec, live = self._spec, self._live
        behind = live is not None and is_behind(self._database, live)
        with ThreadPoolExecutor(1) as thread:
            if spec.trainer and not self._storage.on_disk and (behind or not live or self._request.force):
                # If the import fails, the trainer fails again and says why.
                thread.submit(import_module, spec.trainer)
            snapshot = DataSnapshot.of(
                self._database, self._articles, (*spec.needs, *spec.also_reads), self._storage
            )
        if live and live.report.get("inventory") == snapshot.digest:
            if live.report["job"] == self._job:
                log.info("%s was finished before this job was cut off", live.id)
                return live
            if not self._request.force and self._valid in (None, live.report.get("valid")):
                # The data is what the run was trained on, but a part of it may have gone and come back bare.
                restored = behind and promotion.restore_vectors(
                    self._database, self._articles, live, self._storage
                )
                if restored:
                    return replace(live, report=live.report | {"restored": restored})
                log.info("Nothing new for %s", spec.name)
                return None
        return self._make_run(snapshot)

    def _make_run(self, snapshot: DataSnapshot) -> Run:
        database, before = self._database, self._live
        state, live = self._starting_point()
        log.info("%s %s", "Refreshing" if live and live.warm else "Training", self._spec.name)
        checkpoints = self._checkpoints(snapshot)
        try:
            trained = self._train(snapshot, live, checkpoints)
        except DivergedError:
            checkpoints.delete()
            raise
        report: dict[str, Any] = {
            "command": self._request.command,
            "job": self._job,
            "inventory": snapshot.digest,
        }
        if valid := self._valid or (before and live and before.report.get("valid")):
            report["valid"] = valid
        if before:
            report |= {"replaces": before.id, "data": snapshot.changes(state)}
            report |= self._compare(before, state, trained, snapshot)
            if live and live.warm:
                report["since"] = runs.since(before)
        passed = all(check["passed"] for check in report.get("gate", {}).values())
        kept = trained.state | snapshot.state if passed else None
        started = time.monotonic()
        made = runs.record(database, self._spec.name, asdict(self.settings), trained.metrics, report, kept)
        checkpoints.delete()
        if not passed:
            return made
        coordinator.write_shares(self._ranks, self._lease, made, trained.vectors)
        return promotion.promote(database, self._articles, made, trained.vectors, started, kept)

    def _starting_point(self) -> tuple[Mapping[str, AnyArray], LiveRun | None]:
        """Returns the live run's state, and that run as the trainer is to see it, if it can use it."""
        if self._live is None:
            return {}, None
        state = runs.read_state(self._database, self._live, self._storage)
        if not promotion.is_trained(state) or self._live.settings["dim"] != self.settings.dim:
            return state, None
        if not (self._refreshing or self._spec.rotation_invariant):
            return state, None
        ids = streaming.renames(self._database, self._storage)
        return state, LiveRun(state.checked() if self._refreshing else state, ids, warm=self._refreshing)

    def _checkpoints(self, snapshot: DataSnapshot) -> CheckpointFile:
        """Opens the checkpoint, which is resumed only by a run with the same start, data and settings."""
        login, request = self._database.credentials, self._request
        recipe = [self._live and self._live.id, snapshot.digest, request.command, request.gated]
        recipe += [self._valid] if self._valid else []
        return CheckpointFile(
            self._cache / "checkpoints",
            [login.bolt, login.database, self._spec.name],
            [
                *recipe,
                asdict(self.settings) | dict.fromkeys(("workers", "memory", "partitions")),
                tokenizer.VERSION,
            ],
        )

    def _train(self, snapshot: DataSnapshot, live: LiveRun | None, checkpoints: CheckpointFile) -> Trained:
        spec, settings = self._spec, self.settings
        if not self._has_data:
            return Trained(promotion.vectors(spec.name, {}, settings.dim), {}, {"entities": 0})
        changed = live.lacks("articles", snapshot.seen["articles"][:]) if live and snapshot.articles else ()
        entities = list(compress(snapshot.articles, changed))
        feed = GraphFeed(self._database, self._articles, self._ranks, entities, snapshot.edges)
        context = TrainingContext(
            feed,
            live,
            self._request.gated,
            checkpoints,
            self._ranks,
            self._cache,
            self._storage,
            self._valid_facts(),
        )
        coordinator.assign(context, spec.name)
        trained = spec.train(context, settings)
        if not all(np.isfinite(rows).all() for table in trained.vectors.values() for rows in table.chunks()):
            raise DivergedError(spec.name, settings.epochs)
        return trained

    def _valid_facts(self) -> list[Triple] | None:
        """Returns the validation facts with their entities' ids. An unknown name stays as it is."""
        if not (self._valid and (given := self._request.valid)):
            return None
        ids = lookup.unambiguous(self._database, (key for each in given for key in each[::2]))
        return [Triple(ids.get(head, head), name, ids.get(tail, tail)) for head, name, tail in given]

    def _compare(
        self, before: Run, state: Mapping[str, AnyArray], trained: Trained, snapshot: DataSnapshot
    ) -> dict[str, Any]:
        """Returns the sections of the report that compare the new vectors with the live ones."""
        database, model = self._database, self._spec.name
        ids = streaming.renames(database, self._storage)
        stored = promotion.vectors(model, state, before.settings["dim"])
        old = {
            space: table.renamed(ids) if space.is_of_entities() else table
            for space, table in promotion.by_space(model, stored).items()
        }
        report = drift.report(database, old, promotion.by_space(model, trained.vectors))
        if self._request.gated:
            run = LiveRun(state, ids, warm=False) if promotion.is_trained(state) else None
            baseline = Baseline({str(space): table for space, table in old.items()}, before.metrics, run)
            feed = GraphFeed(database, self._articles, edges=snapshot.edges)
            if (scores := self._spec.gate(feed, baseline, trained)) is not None:
                report["gate"] = gate.checks(scores)
        return report


def _readers(spec: ModelSpec[Any]) -> str:
    """Names the commands and the indexes that read a model's vectors."""
    commands = [
        f"`nearest --space {each.name}`" for each in spec.spaces if each.name and each.is_of_entities()
    ]
    commands += ["`link`"] if spec.name == linking_model() else []
    indexes = " and ".join(each.index for each in spec.spaces if each.index)
    return ", ".join([*commands, f"and queries on {indexes or 'its properties'}"]).removeprefix("and ")
