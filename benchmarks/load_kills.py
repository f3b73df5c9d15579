"""Kills a load at random moments, runs it again, and compares the graph with an undisturbed load's.

    python -m benchmarks.load_kills KIND FILE... [--kills 10] [--seed 0]

Every other load goes through the offline importer. The reference is a load without the importer.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.processes import measured, running, sensegraph_command
from tests.graph.contents import empty, snapshot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("load", nargs="+")
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, seconds, kills, different = random.Random(arguments.seed), {}, 0, 0
    with tempfile.TemporaryDirectory() as home, running(Path(home)) as graph:
        command = sensegraph_command(graph.home, "load", *arguments.load)

        def contents() -> object:
            graph.close()
            found = snapshot(graph)
            empty(graph)
            return found

        graph.start()
        graphs = []
        for way in ("--no-importer", "--importer"):
            seconds[way] = measured(*command, way).seconds
            graphs.append(contents())
        print(f"undisturbed: {seconds}, the same graph: {graphs[0] == graphs[1]}", flush=True)
        while kills < arguments.kills:
            way = list(seconds)[kills % 2]
            with subprocess.Popen(
                [*command, way], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as load:
                time.sleep(delay := rng.uniform(0, seconds[way]))
                load.kill()
            # An import may have ended just before the kill, and `--importer` is then refused.
            if load.returncode and subprocess.run([*command, way], capture_output=True).returncode == 2:
                subprocess.run(command, capture_output=True, check=True)
            same = contents() == graphs[0]
            kills, different = kills + bool(load.returncode), different + (not same)
            print(f"{way} exit {load.returncode} at {delay:.0f} s: the same: {same}", flush=True)
    sys.exit(bool(different or graphs[0] != graphs[1]))


if __name__ == "__main__":
    main()
