"""Estimates the time, disk and memory of one load and of one training."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sensegraph.core import memory
from sensegraph.core.settings import CORES
from sensegraph.core.spaces import Space
from sensegraph.embeddings.registry import linking_model
from sensegraph.embeddings.settings import VectorSettings
from sensegraph.embeddings.spec import ModelSpec
from sensegraph.errors import TrainingError
from sensegraph.estimating import costs, machine, work
from sensegraph.estimating.contents import Contents
from sensegraph.results import StepEstimate

EDGES_TO_IMPORT = 80_000
ON_DISK_SLOWDOWN = 1.5
"""How much longer the epochs take when the tables are on disk."""


class DiskUse(NamedTuple):
    """The bytes on disk that a step needs."""

    store: float
    """What it adds to the store."""
    cache: float = 0
    """What it adds to the home's cache."""
    beside_store: float = 0
    """What it needs beside the store only while it runs."""
    in_cache: float = 0
    in_tmpdir: float = 0


class Step(NamedTuple):
    """One command."""

    command: str
    seconds: float
    memory: float
    disk: DiskUse
    problem: str | None = None
    note: str | None = None

    def result(self) -> StepEstimate:
        lasting = self.disk.store + self.disk.cache
        sizes = map(round, (self.memory, lasting, sum(self.disk) - lasting))
        return StepEstimate(self.command, round(self.seconds, 1), *sizes)


def graph_counts(contents: Contents) -> dict[str, int]:
    """Returns what the graph will hold, under the names that `status` uses, and the counts of the text."""
    return {
        **dict.fromkeys(("articles", "redirects", "links", "facts", "sentences", "names", "titles"), 0),
        **contents.totals,
        "entities": contents.entities(),
        "relations": contents.distinct("relations"),
        "mentions": contents.distinct("mentions"),
        "senses": contents.distinct("anchors"),
        "words": contents.distinct("words"),
    }


def is_imported(contents: Contents, may_import: bool) -> bool:
    """Returns whether a load that may use the offline importer is large enough to."""
    return may_import and contents.totals["records"] + contents.totals["links"] >= EDGES_TO_IMPORT


def load_disk(contents: Contents, importing: bool, lean: bool) -> DiskUse:
    counts = graph_counts(contents)
    counts["edges"] = sum(counts[name] for name in ("links", "facts", "redirects", "names", "titles"))
    store = _bytes(counts, {name: sizes[lean] for name, sizes in costs.STORE_BYTES.items()})
    if not importing:
        return DiskUse(store, beside_store=_log(store), in_tmpdir=contents.temporary_bytes)
    staged = _bytes(counts, costs.STAGED_BYTES) + contents.temporary_bytes
    tokens = contents.totals["characters"] / costs.CHARACTERS_IN_A_TOKEN * costs.TOKEN_BYTES
    beside = _bytes(counts, costs.IMPORT_FILE_BYTES) + costs.IMPORT_LOG_BYTES
    return DiskUse(store, tokens, beside, in_tmpdir=staged)


def load(contents: Contents, importing: bool, lean: bool) -> Step:
    seconds = machine.seconds(work.of_load(contents, importing)) + work.reading_seconds(contents)
    (own, parser), (least, each) = costs.LOADER_MEMORY, costs.IMPORTER_MEMORY
    # The importer is given half of the memory besides its heap, and makes more passes if that is too little.
    nodes = contents.entities() + contents.distinct("mentions")
    importer = min(least + each * nodes, memory.machine_memory() * 0.75) if importing else 0
    return Step("load", seconds, own + max(parser * CORES, importer), load_disk(contents, importing, lean))


def training(
    contents: Contents, spec: ModelSpec[VectorSettings], settings: VectorSettings, linker: bool
) -> Step:
    units = work.of_training(contents, spec, settings)
    if linker and spec.name == linking_model() and units["read a token"]:
        units["train the linker"] = 1
    rows = {space: work.vectors(contents, space, settings) for space in spec.spaces}
    copies = contents.totals["facts"] if units["copy a vector onto a fact"] else 0
    state, store = _run_bytes(rows, copies, settings)
    if spec.ranks_facts:
        state, store = _predictor_bytes(contents, units["train a relation's rules"], settings)
    checkpoint, in_cache = state, units["read a token"] * costs.TOKEN_BYTES
    peak, problem, note = costs.LOADER_MEMORY[0] + 2.5 * state, None, None
    if spec.footprint:
        words = sum(count for space, count in rows.items() if space.label == "Word")
        needs = spec.footprint(graph_counts(contents) | {"words": words}, settings, False)
        checkpoint, cap = needs.tables, memory.cap(settings.memory, needs)
        try:
            on_disk = memory.storage(spec.name, needs, cap, Path(), settings.partitions > 0).on_disk
        except TrainingError as error:
            on_disk, problem = True, str(error)
        peak = min(needs.resident + needs.tables, max(cap, needs.least)) if on_disk else needs.in_memory
        if on_disk:
            in_cache += needs.disk
            units |= {name: n * ON_DISK_SLOWDOWN for name, n in units.items() if name.startswith("train on")}
        if needs.in_memory > cap and not problem:
            note = (
                f"{spec.name} will keep its tables on disk, since the cap is {memory.cap_text(cap)}. "
                f"With --memory {memory.cap_text(needs.in_memory)} they would be in memory."
            )
    # Two checkpoints lie side by side only before the store grows, so one is counted.
    disk = DiskUse(store, beside_store=_log(store), in_cache=in_cache + checkpoint)
    return Step(f"train {spec.name}", machine.seconds(units, settings.workers), peak, disk, problem, note)


def _run_bytes(rows: Mapping[Space, int], copies: int, settings: VectorSettings) -> tuple[float, float]:
    """Returns the bytes of a run's state, and all that the run adds to the store. `copies` lie on facts."""
    state = 0.0
    for space, count in rows.items():
        sizes = costs.STATE_BYTES.get(space.label) or costs.STATE_BYTES[space.learnt_from]
        state += count * (sizes[settings.lean] * settings.dim + costs.KEY_BYTES)
    indexed = sum(count for space, count in rows.items() if space.index and not settings.lean)
    vectors = (sum(rows.values()) + copies) * _sized(costs.VECTOR_BYTES, settings.dim)
    return state, state + vectors + indexed * _sized(costs.INDEX_BYTES, settings.dim)


def _predictor_bytes(contents: Contents, relations: float, settings: VectorSettings) -> tuple[float, float]:
    """Returns what `_run_bytes` does, for the model whose state holds the facts and which has rules."""
    counts = {"facts": contents.totals["facts"], "entities": contents.distinct("facts")}
    vectors = counts["entities"] * costs.STATE_BYTES["facts"][True] * settings.dim
    state = vectors + _bytes(counts, costs.PREDICTOR_BYTES)
    return state, state + 2 * relations * vars(settings)["rules"] * costs.PREDICTOR_BYTES["rules"]


def _bytes(counts: Mapping[str, int], sizes: Mapping[str, float]) -> float:
    return sum(counts.get(name, 0) * size for name, size in sizes.items())


def _sized(sizes: tuple[float, float], dim: int) -> float:
    return sizes[0] * dim + sizes[1]


def _log(written: float) -> float:
    return min(written * costs.LOG_BYTES[0], costs.LOG_BYTES[1])
