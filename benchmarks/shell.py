"""Times commands from the shell against a Python script that runs the nearest query with the bare driver.

python -m benchmarks.shell [--home DIR] [--rounds N]

The graph must hold FB15k-237 and sentences, and be trained. The commands take turns, so that a change in the
machine's load affects all alike. The first round fills the caches, Python's bytecode among them.
"""

import argparse
import os
import statistics
import sys

import sensegraph
from benchmarks.processes import measured, sensegraph_command

ROUNDS = 9
ENTITY = "Albert Einstein"
COMMANDS = {
    "nearest": ["nearest", ENTITY, "--space", "facts"],
    "complete": ["complete", f"{ENTITY} was born in"],
    "complete --subject": ["complete", "was born in", "--subject", ENTITY],
    "answer": ["answer", "Who directed Jaws?"],
}
BARE = """import os, sys, neo4j
bolt, username, database, query = sys.argv[1:]
login = username, os.environ["NEO4J_PASSWORD"]
with neo4j.GraphDatabase.driver(bolt, auth=login, notifications_min_severity="OFF") as driver:
    print(driver.execute_query(query, database_=database or None).records)"""


def times(graph: sensegraph.Graph, rounds: int = ROUNDS) -> dict[str, tuple[float, float]]:
    """Returns the seconds of each command's first run, and the median of its later runs."""
    query, login = graph.nearest_cypher(ENTITY, space="facts"), graph.credentials()
    graph._array_cache.clear()
    os.environ["NEO4J_PASSWORD"] = login.password
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    commands = {
        "bare driver": [sys.executable, "-c", BARE, login.bolt, login.username, login.database or "", query]
    }
    commands |= {name: sensegraph_command(graph.home, *words, "-q") for name, words in COMMANDS.items()}
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(1 + rounds):
        for name, command in commands.items():
            seconds[name].append(measured(*command).seconds)
    return {name: (first, statistics.median(later)) for name, (first, *later) in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    with sensegraph.connect(arguments.home) as graph:
        seconds = times(graph, arguments.rounds)
    _, bare = seconds["bare driver"]
    for name, (first, median) in seconds.items():
        print(f"{name}: {median:.2f} s, {median / bare:.1f} × the bare driver; the first time {first:.1f} s")


if __name__ == "__main__":
    main()
