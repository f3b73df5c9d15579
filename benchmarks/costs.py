"""Compares `estimate` with real loads and trainings, and measures the costs from which it is made.

    python -m benchmarks.costs WORK [--edges 1500000] [--cpu] [--write]

It loads and trains small generated graphs, and prints each command's time, memory and disk beside the
estimate. It then fits the seconds of each unit of work to the times of the commands' phases. `--write` puts
them into `sensegraph/estimating/costs.py`. Run it on an idle Linux machine, or pass `--cpu` to fit processor
time instead of elapsed time. Each model must have been trained once before, so that its kernels are compiled.
More `--edges` take longer and fit large runs better, since Java runs slowly for its first seconds.
"""

import argparse
import json
import re
import shutil
import tempfile
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from scipy.optimize import least_squares

from benchmarks.generated import Kind, Shape, generate
from benchmarks.processes import running, sensegraph_command
from sensegraph import Graph
from sensegraph.core.disk_space import folder_bytes
from sensegraph.core.settings import CORES
from sensegraph.embeddings.registry import MODELS, linking_model
from sensegraph.estimating import costs, machine, steps, work
from sensegraph.estimating.contents import Contents
from sensegraph.estimating.files import Files
from sensegraph.loaders.files import InputFile

EDGES_IN_AN_ENTITY, INTERVAL = 3, 0.25
WORDS, ANCHORS, VOCABULARY = 1000, 15, 30_000
PULL = 0.05
"""How strongly a cost is held to its present value. It decides only what the phases leave open."""

Phase = tuple[dict[str, float], float]
"""Some units of work, and the seconds that they took."""


class Watched:
    """A command that has been run, and what it and its server took."""

    def __init__(self, graph: Graph, *arguments: object) -> None:
        self._home, self._used, self.memory, self.peak_disk = graph.home, dict[int, float](), 0, 0
        self._sample(None)
        cpu, disk, started = sum(self._used.values()), folder_bytes(self._home), time.monotonic()
        self.elapsed, self.cpu = [0.0], [0.0]
        command = sensegraph_command(self._home, *arguments, "--json", "--quiet")
        with tempfile.TemporaryFile("w+") as printed, psutil.Popen(command, stdout=printed) as process:
            while process.poll() is None:
                time.sleep(INTERVAL)
                self._sample(process)
                self.elapsed.append(time.monotonic() - started)
                self.cpu.append(sum(self._used.values()) - cpu)
            if process.returncode:
                raise SystemExit(f"{command} failed")
            printed.seek(0)
            self.result = json.load(printed)
        self.peak_disk -= disk

    def _sample(self, command: psutil.Process | None) -> None:
        servers, own, memory, unnamed = set(), set(), 0, {}
        with suppress(psutil.Error, OSError, ValueError):
            servers = {psutil.Process(int((self._home / "neo4j/server.pid").read_text()))}
        with suppress(psutil.Error):
            own = {command, *command.children(recursive=True)} - servers if command else set()
        for process in own | servers:
            with suppress(psutil.Error, OSError):
                self._used[process.pid] = sum(process.cpu_times()[:2])
                if process in own:
                    memory += process.memory_info().rss
                    files = (each.stat() for each in Path(f"/proc/{process.pid}/fd").iterdir())
                    unnamed |= {each.st_ino: each.st_blocks * 512 for each in files if not each.st_nlink}
        self.memory = max(self.memory, memory)
        self.peak_disk = max(self.peak_disk, folder_bytes(self._home) + sum(unnamed.values()))


@dataclass
class Home:
    """Runs commands on one home, and prints each beside its estimate."""

    graph: Graph
    cpu: bool
    contents: Contents | None = None

    def load(self, kind: str, path: Path, importing: bool, lean: bool) -> Iterator[Phase]:
        self.contents = contents = Contents(Files([(kind, InputFile(path))]))
        flags = ["--importer" if importing else "--no-importer", *["--lean"] * lean]
        print(f"{contents.totals['records']:,} records of {kind} {' '.join(flags)}", flush=True)
        run = self._run(steps.load(contents, importing, lean), "load", kind, path, *flags)
        if self.cpu:
            seconds = run.cpu[-1] - contents.unpacking_seconds - contents.parsing_seconds
        else:
            seconds = run.elapsed[-1] - work.reading_seconds(contents)
        yield work.of_load(contents, importing), seconds

    def train(self, model: str, **given: Any) -> Iterator[Phase]:
        """Trains on what was loaded last, and yields the phases of reading, of the epochs and of writing."""
        assert self.contents
        spec, settings = MODELS[model], MODELS[model].settings(**given)
        flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]
        step = steps.training(self.contents, spec, settings, linker=False)
        run = self._run(step, "train", model, *flags, *["--no-linker"] * (model == linking_model()))
        metrics, units = run.result["metrics"], work.of_training(self.contents, spec, settings)
        ends = run.elapsed[-1] - np.cumsum([0, metrics["write_seconds"], metrics["fit_seconds"]])
        writing, fitting, reading = -np.diff(
            np.interp(ends, run.elapsed, run.cpu) if self.cpu else ends, append=0
        )
        for verbs, seconds in (("write", "index", "copy"), writing), (("train",), fitting):
            yield {name: units.pop(name) for name in list(units) if name.startswith(verbs)}, seconds
        yield units, reading

    def _run(self, step: steps.Step, *arguments: object) -> Watched:
        run = Watched(self.graph, *arguments)
        figures = {
            f"seconds ({run.cpu[-1]:.0f} of processor)": (run.elapsed[-1], step.seconds),
            "MB of memory": (run.memory / 1e6, step.memory / 1e6),
            "MB of disk at most": (run.peak_disk / 1e6, sum(step.disk) / 1e6),
        }
        shown = (f"{real:.0f} / {estimated:.0f} {name}" for name, (real, estimated) in figures.items())
        print(f"  {step.command}, real / estimated: {', '.join(shown)}", flush=True)
        return run


def articles(path: Path, pages: int) -> Path:
    """Writes articles whose words and links follow Zipf's law."""
    rng = np.random.default_rng(0)

    def zipf(keys: int, size: int) -> list[int]:
        return list((keys ** rng.random(size)).astype(int))

    with path.open("w") as file:
        for page in range(pages):
            text, anchors = "", []
            for target in zipf(5 * pages, ANCHORS):
                anchors.append([len(text), len(text := f"{text}page {target}"), f"Page {target}"])
                text += " "
            text += " ".join(f"w{word}" for word in zipf(VOCABULARY, WORDS))
            print(json.dumps({"title": f"Page {page}", "text": text, "anchors": anchors}), file=file)
    return path


def phases(folder: Path, edges: int, cpu: bool) -> Iterator[Phase]:
    def table(kind: Kind, count: int) -> Path:
        return generate(kind, folder, Shape(count, count // EDGES_IN_AN_ENTITY)).train

    def homes_in_turn() -> Generator[Home, None, None]:
        while True:
            with running(folder / "home") as graph:
                yield Home(graph, cpu)
            shutil.rmtree(graph.home)

    shutil.rmtree(folder / "home", ignore_errors=True)
    with closing(homes_in_turn()) as homes:
        # The difference between two sizes tells the cost of an edge from that of starting.
        home = next(homes)
        yield from home.load("triples", table("triples", edges // 15), importing=True, lean=True)
        yield from home.train("transfer", dim=32, epochs=1, lean=True)
        yield from home.train("predictor", dim=32, epochs=1)
        yield from home.load("links", table("links", edges // 30), importing=False, lean=True)
        yield from home.train("mpme", dim=32, epochs=2, lean=True)
        home = next(homes)
        yield from home.load("triples", table("triples", edges), importing=True, lean=True)
        yield from home.train("transfer", dim=32, epochs=2, lean=True)
        yield from home.train("predictor", dim=32, epochs=1)
        home = next(homes)
        yield from home.load("wikipedia", articles(folder / "articles", edges // 750), True, lean=False)
        yield from home.train("mpme", dim=100, epochs=1)
        yield from home.load("triples", table("triples", edges // 50), importing=False, lean=False)
        yield from home.train("transfer", dim=100, epochs=10)
    shutil.rmtree(folder / "home")


def fitted(measurements: list[Phase], cores: int) -> dict[str, float]:
    """Returns the costs, on one core of this machine, that give the phases' times on so many most nearly."""
    names = list(costs.SECONDS)
    counts = np.array([[units.get(name, 0) for name in names] for units, _ in measurements])
    present = counts * [machine.unit_seconds(name, cores) for name in names]
    taken = np.array([seconds for _, seconds in measurements]).clip(0)

    def errors(logs: np.ndarray) -> np.ndarray:
        # A second is added so that a phase of no length has no say.
        return np.concatenate([np.log((present @ np.exp(logs) + 1) / (taken + 1)), PULL * logs])

    factors = np.exp(least_squares(errors, np.zeros(len(names))).x)
    return {name: machine.unit_seconds(name, 1) * factor for name, factor in zip(names, factors, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--edges", type=int, default=1_500_000)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    machine.probe_seconds()  # Before any server runs, as in `estimate`.
    measurements = []
    for units, taken in phases(arguments.work.resolve(), arguments.edges, arguments.cpu):
        measurements.append((units, taken))
        print(
            f"    {taken:.1f} s: {', '.join(f'{name} {n:.3g}' for name, n in units.items() if n)}", flush=True
        )
    seconds = fitted(measurements, 1 if arguments.cpu else CORES)
    lines = "".join(f'    "{name}": {cost:.3g},\n' for name, cost in seconds.items()).replace("e+", "e")
    constants = {"REFERENCE_SECONDS": f"{machine.probe_seconds():.3g}", "SECONDS": f"{{\n{lines}}}"}
    text = (path := Path(costs.__file__)).read_text()
    for name, value in constants.items():
        print(f"{name} = {value}")
        text = re.sub(rf'^{name} = .*?(?=\n""")', f"{name} = {value}", text, count=1, flags=re.M | re.S)
    if arguments.write:
        path.write_text(text)


if __name__ == "__main__":
    main()
