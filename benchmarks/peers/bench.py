"""What the comparisons with the peers share: their files, untrained graphs and rows of results."""

import json
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

import sensegraph
from benchmarks.processes import measured, running
from sensegraph.core.settings import Settings

OUTSIDE = Path(__file__).with_name("outside")
"""The scripts that run in the peers' virtual environment, where sensegraph is not installed."""
THREADS = Settings().workers
Row = dict[str, Any]


@dataclass
class Bench:
    """The files and options that the benchmark was started with."""

    work: Path
    dump: Path
    triples: Path
    kore: Path
    sentences: Path
    pykeen_seconds: int = 0
    brief: bool = False
    """Whether to leave out the runs that no ratio needs."""

    @property
    def python(self) -> Path:
        """The interpreter of the peers' virtual environment."""
        return self.work / "venv/bin/python"

    def loaded(self, kind: str, file: Path) -> Path:
        """Returns the place of the home that holds only this file."""
        return self.work / f"{kind}-{file.name}"

    @contextmanager
    def graph(self, kind: str, file: Path) -> Iterator[sensegraph.Graph]:
        """Yields a running copy of an untrained graph that holds only this file. It is loaded just once."""
        if not (loaded := self.loaded(kind, file)).exists():
            with running(self.work / "loading") as graph:
                graph.reset()
                graph.load(kind, file)
            graph.home.rename(loaded)
        with tempfile.TemporaryDirectory(dir=self.work) as home:
            shutil.copytree(loaded, home, dirs_exist_ok=True)
            with running(Path(home)) as graph:
                graph.start()
                yield graph


def total_memory(process: psutil.Process) -> Counter[str]:
    """Returns the bytes that a process and its descendants use. A page that several share counts once."""
    family = process, *process.children(recursive=True)
    return Counter(total=sum(each.memory_full_info().pss for each in family))


def measured_row(*command: object) -> tuple[Row, str]:
    """Runs a command. Returns a row with its seconds and peak memory, and what it printed."""
    seconds, peaks, printed = measured(*command, memory=total_memory)
    return {"seconds": seconds, "gigabytes": peaks["total"] / 1e9}, printed


def trained(graph: sensegraph.Graph, model: str, *flags: object, ranks: int = 1) -> Row:
    """Runs `sensegraph train`. Returns its time in all and by stage, its memory and the server's memory."""
    launch = "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", ranks, "-m", "--"
    command = "sensegraph", "train", model, *flags, "--json", "--home", graph.home
    row, printed = measured_row(sys.executable, *(launch if ranks > 1 else ["-m"]), *command)
    metrics = json.loads(printed)["metrics"]
    row |= {part: metrics.get(f"{part}_seconds") for part in ("stream", "fit", "write", "count")}
    row["linker"] = next((run.metrics["fit_seconds"] for run in graph.runs("linker")), None)
    row["server_gigabytes"] = graph._server._process().memory_info().rss / 1e9
    return {"system": "sensegraph" if ranks == 1 else f"sensegraph, {ranks} ranks"} | row
