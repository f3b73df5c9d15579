"""Measures `sensegraph serve` on a graph that has articles and facts, and is trained on both.

    python -m benchmarks.serve latency --home DIR
    python -m benchmarks.serve refresh --home DIR --load KIND FILE [--model MODEL]

`latency` asks for the nearest entities of the same names over HTTP and in Python, by turns. `refresh` has
clients ask all endpoints without a pause, while the file is loaded and `sensegraph refresh` runs. It
changes the graph.
"""

import argparse
import http.client
import json
import logging
import random
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import psutil

import sensegraph
from benchmarks.markdown_table import markdown_table
from benchmarks.processes import Stopwatch, measured, running, sensegraph_command

ENTITIES = """MATCH (e:Entity) WHERE e.embedding IS NOT NULL AND e.factEmbedding IS NOT NULL
AND e.title IS NOT NULL AND e.kind IS NULL RETURN e.id AS id, e.title AS title ORDER BY id"""
PHRASES = "MATCH (m:Mention) WHERE m.count >= 20 RETURN m.text AS text ORDER BY text"
SECONDS_BEFORE, SECONDS_AFTER, SECONDS_IN_A_ROW = 90, 90, 30


class Client:
    """Sends requests over one connection, which is kept open."""

    def __init__(self, url: str) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)

    def get(self, endpoint: str, **fields: Any) -> Any:
        """Returns the result. It raises OSError for any status but 200."""
        self._connection.request("GET", f"/{endpoint}?{urlencode(fields)}")
        response = self._connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise OSError(f"{endpoint}: {response.status} {answer['message']}")
        return answer

    def close(self) -> None:
        self._connection.close()


@contextmanager
def served(home: Path) -> Iterator[tuple[str, psutil.Process]]:
    """Runs the command, and yields its address and its process."""
    command = sensegraph_command(home, "serve", "--port", 0, "--json")
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = "".join(takewhile(lambda line: line != "}\n", process.stdout))
            yield json.loads(printed + "}")["url"], process
        finally:
            process.send_signal(signal.SIGTERM)


def latency(graph: sensegraph.Graph, url: str, count: int) -> None:
    titles = [row["title"] for row in graph.query(ENTITIES)]
    seconds, rng = defaultdict(list), random.Random(0)

    def connecting(name: str) -> Any:
        with closing(Client(url)) as new:
            return new.get("nearest", name=name)

    with closing(Client(url)) as client:
        ways: dict[str, Callable[[str], Any]] = {
            "Python": graph.nearest,
            "HTTP": lambda name: client.get("nearest", name=name),
            "HTTP, a new connection each time": connecting,
        }
        # The first half warms up both processes and Neo4j.
        for name in rng.choices(titles, k=2 * count):
            for way in rng.sample(list(ways), len(ways)):
                with Stopwatch() as watch:
                    ways[way](name)
                seconds[way].append(watch.seconds)
    medians = {way: statistics.median(seconds[way][count:]) for way in ways}
    rows = (
        [way, f"{1000 * each:.1f} ms", f"{each / medians['Python']:.2f}"] for way, each in medians.items()
    )
    print(markdown_table(["`nearest`", "Median", "Ratio"], rows))


class Reply(NamedTuple):
    endpoint: str
    ended: float
    seconds: float
    failure: str | None


def request(rng: random.Random, entities: list[dict[str, str]], phrases: list[str]) -> tuple[str, Any]:
    """Returns an endpoint, each as often as any other, with fields that should get a result."""
    (a, name), (b, other) = (each.values() for each in rng.sample(entities, 2))
    phrase = rng.choice(phrases)
    choices = {
        "nearest": {"name": name, "space": rng.choice(["links", "text", "facts"])},
        "related": {"name": name},
        "search": {"text": f"{phrase} and {name}"},
        "similarity": {"a": a, "b": b},
        "senses": {"phrase": phrase},
        "link": {"text": f"{name} and {other} are often named together with {phrase}."},
        "paths": {"a": a, "b": b},
        "complete": {"text": f"{name} is located in ___", "subject": a},
        "answer": {"question": f"Where is {name} from?", "topic": a},
        "predict": {"head": a, "k": 3},
        "health": {},
    }
    return rng.choice(list(choices.items()))


def refresh(graph: sensegraph.Graph, url: str, server: psutil.Process, given: argparse.Namespace) -> None:
    entities, phrases = graph.query(ENTITIES), [row["text"] for row in graph.query(PHRASES)]
    replies: list[Reply] = []
    started, done, stage = time.monotonic(), threading.Event(), ["before"]

    def ask(seed: int) -> None:
        rng = random.Random(seed)
        with closing(Client(url)) as client:
            while not done.is_set():
                (endpoint, fields), failure = request(rng, entities, phrases), None
                with Stopwatch() as watch:
                    try:
                        client.get(endpoint, **fields)
                    except (OSError, ValueError, http.client.HTTPException) as error:
                        failure = repr(error)
                        client.close()
                replies.append(Reply(endpoint, time.monotonic(), watch.seconds, failure))

    def change() -> None:
        try:
            time.sleep(SECONDS_BEFORE)
            for command in (["load", *given.load], ["refresh", *given.model]):
                stage[0] = command[0]
                measured(*sensegraph_command(graph.home, *command, "--quiet"))
            stage[0] = "after"
            time.sleep(max(SECONDS_AFTER, started + given.seconds - time.monotonic()))
        finally:
            done.set()

    print("Runs before:", live_runs(url))
    print(markdown_table(["Second", "Stage", "Requests", "Failed", "Slowest", "Memory"], []))
    with ThreadPoolExecutor(given.clients + 1) as threads:
        jobs = [threads.submit(change), *(threads.submit(ask, seed) for seed in range(given.clients))]
        while not done.wait(SECONDS_IN_A_ROW):
            now = time.monotonic()
            recent = [each for each in replies if each.ended > now - SECONDS_IN_A_ROW]
            failed, slowest = sum(bool(each.failure) for each in recent), max(seconds_of(recent), default=0)
            cells = f"{now - started:.0f} | {stage[0]} | {len(recent)} | {failed} | {slowest:.1f} s"
            print(f"| {cells} | {server.memory_info().rss / 1e6:.0f} MB |", flush=True)
    for job in jobs:
        job.result()
    print("Runs after:", live_runs(url))
    for endpoint in sorted({each.endpoint for each in replies}):
        seconds = seconds_of([each for each in replies if each.endpoint == endpoint])
        print(f"{endpoint}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.1f} s")
    failures = Counter(each.failure for each in replies if each.failure)
    print(f"{len(replies):,} requests in {time.monotonic() - started:.0f} s, and {failures.total()} failed")
    if failures:
        sys.exit("\n".join(f"{count} × {failure}" for failure, count in failures.most_common(20)))


def seconds_of(replies: list[Reply]) -> list[float]:
    return [each.seconds for each in replies]


def live_runs(url: str) -> list[str]:
    with closing(Client(url)) as client:
        return sorted(client.get("health")["runs"].values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["latency", "refresh"])
    parser.add_argument("--home", type=Path, required=True)
    parser.add_argument("--names", type=int, default=1000, help="how many `latency` times")
    parser.add_argument("--load", nargs=2, metavar=("KIND", "FILE"), help="data that the graph lacks")
    parser.add_argument("--model", nargs=1, default=[], help="the only model to refresh")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=int, default=300, help="the least time that the clients ask for")
    given = parser.parse_args()
    if given.task == "refresh" and not given.load:
        parser.error("refresh needs --load")
    with running(given.home) as graph, served(given.home) as (url, server):
        if given.task == "latency":
            logging.getLogger("sensegraph").disabled = True  # Python would print a warning for some names.
            latency(graph, url, given.names)
        else:
            refresh(graph, url, server, given)


if __name__ == "__main__":
    main()
