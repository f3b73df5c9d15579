"""The managed server and the stopwatch that all benchmarks use."""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

import psutil

import sensegraph


@contextmanager
def running(home: Path) -> Iterator[sensegraph.Graph]:
    """Yields the graph of a managed home. Its server starts when first needed, and stops with the block."""
    with sensegraph.Graph(home) as graph:
        try:
            yield graph
        finally:
            graph.stop()


class Stopwatch:
    """Times a `with` block, and then holds the result in `seconds`.

    It counts elapsed time, or with `cpu` the processor time of all this process's threads.
    """

    seconds: float

    def __init__(self, cpu: bool = False) -> None:
        self._clock = time.process_time if cpu else time.monotonic

    def __enter__(self) -> Self:
        self._started = self._clock()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = self._clock() - self._started


def best_cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Returns the least processor time that the work takes in several runs."""
    seconds = []
    for _ in range(repeats):
        with Stopwatch(cpu=True) as watch:
            work()
        seconds.append(watch.seconds)
    return min(seconds)


class Measurement(NamedTuple):
    """What a command took, and what it wrote to standard output."""

    seconds: float
    peaks: Counter[str]
    """The highest value of each memory figure that was sampled, in bytes."""
    printed: str


def sensegraph_command(home: Path, *arguments: object) -> list[str]:
    """Returns the command line that runs `sensegraph` with these arguments on a home."""
    return [sys.executable, "-m", "sensegraph", *map(str, arguments), "--home", str(home)]


def measured(
    *command: object, memory: Callable[[psutil.Process], Counter[str]] | None = None, interval: float = 1
) -> Measurement:
    """Runs a command to its end and times it. If it fails, the benchmark exits.

    `memory` is called with the command's process every `interval` seconds, and returns bytes by name.
    """
    peaks: Counter[str] = Counter()
    with tempfile.TemporaryFile("w+") as printed:
        with Stopwatch() as watch, psutil.Popen(list(map(str, command)), stdout=printed) as process:
            while memory and process.poll() is None:
                with suppress(psutil.Error):
                    peaks |= memory(process)
                with suppress(psutil.TimeoutExpired):
                    process.wait(interval)
        if process.returncode:
            sys.exit(f"{command} failed")
        printed.seek(0)
        return Measurement(watch.seconds, peaks, printed.read())
