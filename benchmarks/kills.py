"""Kills `refresh` and `train` at random moments while a reader sends queries, on a generated graph.

    python -m benchmarks.kills [--kills 30] [--restarts 5] [--seed 0]

The job gets SIGKILL, or one time in three SIGINT. Every other kill is timed from the start of a
write-back. After each kill no vector may be missing, and the same command must finish. Then the server is
killed under a job, with no reader.
"""

import argparse
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import sensegraph
from benchmarks.processes import Stopwatch, running, sensegraph_command
from tests.samples import article, sentence
from tests.watching import assert_settled, neighbours_of, reader, stored

ARTICLES, TOPICS = 1500, 30
TRAIN = ["train", "--dim", "64", "--epochs", "4", "--workers", "1"]


def load(graph: sensegraph.Graph, members: range, rng: random.Random) -> None:
    """Generates and loads articles, facts and sentences for these entities."""

    def peer(member: int) -> int:
        return rng.randrange(member % TOPICS, ARTICLES, TOPICS)

    def text(member: int) -> str:
        words = (f"w{member % TOPICS}x{rng.randrange(60)}" for _ in range(120))
        return " ".join(
            f"{word} [[E{peer(member)}]]" if at % 12 == 0 else word for at, word in enumerate(words)
        )

    files = {
        "wikipedia": [article(f"E{each}", text(each)) for each in members],
        "triples": [f"wiki:E{each}\tr{at % 4}\twiki:E{peer(each)}\n" for each in members for at in range(8)],
        "sentences": [
            sentence(f"[[wiki:E{each}|X]] met [[wiki:E{peer(each)}|Y]].") for each in members[::20]
        ],
    }
    for kind, lines in files.items():
        (graph.home / kind).write_text("".join(lines))
        graph.load(kind, graph.home / kind)


def launch(graph: sensegraph.Graph, command: list[str]) -> subprocess.Popen:
    with (graph.home / "job.log").open("a") as log:
        return subprocess.Popen(
            sensegraph_command(graph.home, *command),
            stdout=subprocess.DEVNULL,
            stderr=log,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )


def finish(graph: sensegraph.Graph, command: list[str]) -> float:
    """Runs a job to its end, checks the state that it leaves the graph in, and returns its seconds."""
    with Stopwatch() as watch:
        status = launch(graph, command).wait()
    if status:
        sys.exit((graph.home / "job.log").read_text()[-2000:])
    assert_settled(graph)
    return watch.seconds


def publishing(graph: sensegraph.Graph) -> bool:
    return any(run.status == "publishing" for run in graph.runs())


def launch_and_wait(
    graph: sensegraph.Graph, command: list[str], delay: float, writing: bool
) -> subprocess.Popen:
    """Starts a job and returns it `delay` seconds after its start, or with `writing` its write-back's."""
    job = launch(graph, command)
    while writing and job.poll() is None and not publishing(graph):
        time.sleep(0.05)
    time.sleep(delay)
    return job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--restarts", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, stages, lost = random.Random(arguments.seed), Counter(), 0
    with tempfile.TemporaryDirectory() as home, running(Path(home)) as graph:
        load(graph, range(ARTICLES), rng)
        finish(graph, TRAIN)
        seconds = finish(graph, ["refresh", "--force"])
        questions = neighbours_of("E1") | {
            "link": lambda graph: len(graph.link("w1x1 E1", [(5, 7)])) == 1,
            "complete": lambda graph: len(graph.complete("E1 met ___", k=3)) == 3,
        }
        with reader(graph, questions) as outcomes:
            for newest in range(ARTICLES, 10**6, 5):
                if stages.total() == arguments.kills:
                    break
                load(graph, range(newest, newest + 5), rng)
                command, before = rng.choice([["refresh"]] * 4 + [TRAIN]), stored(graph)
                writing = stages.total() % 2 == 1
                job = launch_and_wait(graph, command, rng.uniform(0, 1 if writing else seconds), writing)
                job.send_signal(how := rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
                if job.wait():
                    stages[how.name, "in write-back" if publishing(graph) else "elsewhere"] += 1
                else:
                    seconds *= 0.7  # It was done before the signal came.
                left = stored(graph)
                finish(graph, command)
                lost += len((before.keys() & stored(graph).keys()) - left.keys())
                print(dict(stages), file=sys.stderr, flush=True)
        failures = Counter(filter(None, outcomes))
        print(f"{stages.total()} kills {dict(stages)}: {lost} vectors lost")
        print(f"{len(outcomes):,} reads, {failures.total()} failed {dict(failures)}", flush=True)
        for number in range(arguments.restarts):
            writing = number % 2 == 0
            job = launch_and_wait(
                graph, ["refresh", "--force"], rng.uniform(0, 1 if writing else seconds / 2), writing
            )
            graph._server._process().kill()
            status = job.wait()
            graph.start()
            finish(graph, ["refresh", "--force"])
            print(f"server killed: the job exited with {status}, and the next one finished", flush=True)
    sys.exit(bool(lost or failures))


if __name__ == "__main__":
    main()
