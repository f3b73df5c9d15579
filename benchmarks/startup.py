"""Times a load of ten lines into a new home, against a bare start of Neo4j.

The bare start is Java with Neo4j's jars, our `neo4j.conf` and a parallel collector, in a new folder, until
its ports are open. It runs no query. It has no class-data archive, no empty database to copy and none of our
other options for Java. The load is the whole `sensegraph load triples` command.
"""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.processes import Stopwatch, measured, running, sensegraph_command
from sensegraph.graph.server import java, processes, startup, warm_up
from sensegraph.graph.server.address import Address
from sensegraph.graph.server.jars import fetch_jars

TARGET = 1.3
REPEATS = 3


def bare_start(folder: Path) -> float:
    folder.mkdir()
    java.write_arguments(folder / "classpath", ["-cp", os.pathsep.join(map(str, fetch_jars()))])
    command = [java.find_java(), *java.OPENED_PACKAGES, "-XX:+UseParallelGC", "@classpath"]
    address = Address.choose()
    try:
        with Stopwatch() as watch:
            startup.wait_until_ready(startup.launch(command, folder, address), folder, address.http)
    finally:
        processes.delete_home(folder)
    return watch.seconds


def times(repeats: int = REPEATS) -> list[float]:
    """Returns the median seconds of the load, of the bare start, and of `sensegraph start` after the load."""
    rounds = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder, running(Path(folder, "home")) as graph:
            warm_up.ensure_cache(Path(folder, "warm-up"))
            (facts := Path(folder, "facts.tsv")).write_text("".join(f"a{n}\tr\tb{n}\n" for n in range(10)))
            bare = bare_start(Path(folder, "bare"))
            load = measured(*sensegraph_command(graph.home, "load", "triples", facts)).seconds
            graph.stop()
            rounds.append((load, bare, measured(*sensegraph_command(graph.home, "start")).seconds))
    return list(map(median, zip(*rounds, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=REPEATS)
    load, bare, start = times(parser.parse_args().repeats)
    print(f"a ten-line load into a new home: {load:.1f} s")
    print(
        f"a bare start of Neo4j: {bare:.1f} s; the load takes {load / bare:.2f} times that (target: {TARGET})"
    )
    print(
        f"`sensegraph start` of an existing home: {start:.1f} s; the load takes {load / start:.2f} times that"
    )


if __name__ == "__main__":
    main()
