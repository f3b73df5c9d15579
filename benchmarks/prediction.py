"""Measures the predictor: how well it ranks, what it costs, and how its time grows with the facts.

    python -m benchmarks.prediction quality DATA [--home DIR] [--split valid|test]
    python -m benchmarks.prediction speed DATA [--home DIR]
    python -m benchmarks.prediction scale WORK [--facts 200000]

DATA holds `train.txt.gz`, `valid.txt.gz` and `test.txt.gz`, and the graph must hold the first. `quality`
scores the live predictor, whose `--valid` facts must not be the split's. `speed` trains it and TRANSFER, and
then times queries. `scale` trains on generated graphs of its own, with so many facts and ten times as many.
"""

import argparse
import json
import random
import shutil
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import psutil

import sensegraph
from benchmarks.generated import Shape, generate
from benchmarks.processes import Stopwatch, measured, running, sensegraph_command
from sensegraph.core.records import Triple
from sensegraph.evaluation.predictions import calibration_error
from sensegraph.evaluation.tasks import read_triples

QUESTIONS, ENTITIES, FACTS_OF_AN_ENTITY = 400, 3000, 10
TRAIN = "train", "predictor", "-q"
TWO_HOPS = {
    "forwards": """MATCH (:Entity {id: $id})-[:FACT]->()-[:FACT]->(other)
        RETURN other.id, other.name, count(*) AS paths ORDER BY paths DESC LIMIT 10""",
    "either way": """MATCH (:Entity {id: $id})-[:FACT]-()-[:FACT]-(other)
        RETURN other.id, other.name, count(*) AS paths ORDER BY paths DESC LIMIT 10""",
}


def quality(graph: sensegraph.Graph, data: Path, split: str) -> None:
    tested, other = (data / f"{name}.txt.gz" for name in (split, "test" if split == "valid" else "valid"))
    print(json.dumps(graph.evaluate("triples", tested, known=other, method="predictor")))
    facts = random.Random(0).sample(triples := read_triples([tested]), min(len(triples), ENTITIES))
    true = {*triples, *read_triples([other])}

    lines = [
        line for line in _asked(graph, [(each.head, "?", each.tail) for each in facts]) if line.predictions
    ]
    is_right = np.array([(str(x.head), x.predictions[0].relation, str(x.tail)) in true for x in lines])
    error = calibration_error(np.array([line.predictions[0].score for line in lines]), is_right)
    print(f"The relation of a pair: right first {is_right.sum() / len(facts):.3f}, calibration {error:.3f}")

    for end in ("tail", "head"):
        lines = _asked(graph, [each._replace(**{end: "?"}) for each in facts], k=1)
        tops = [(each, top) for each, line in zip(facts, lines, strict=True) for top in line.predictions]
        is_right = np.array([each._replace(**{end: top.id}) in true for each, top in tops])
        scores = np.array([top.score for _, top in tops])
        print(
            f"The top {end} for each fact: mean score {scores.mean():.3f}, in either split "
            f"{is_right.mean():.3f}, calibration {calibration_error(scores, is_right):.3f}"
        )

    ids = [row["id"] for row in graph.query("MATCH (e:Entity) WHERE e.factCount > 0 RETURN e.id AS id")]
    heads = random.Random(0).sample(sorted(ids), min(len(ids), ENTITIES))
    found = [
        (each.score, (str(line.head), each.relation, each.id) in true)
        for line in _asked(graph, [(id, "?", "?") for id in heads])
        for each in line.predictions
    ]
    for least in (0.2, 0.5, 0.8):
        if kept := [each for each in found if each[0] >= least]:
            score, share = np.mean(kept, axis=0)
            print(
                f"The missing facts of {len(heads):,} entities, from {least}: {len(kept):,}, with a mean "
                f"score of {score:.2f}. {share:.2f} of them were held out."
            )


def _asked(
    graph: sensegraph.Graph, rows: Sequence[tuple[str, str, str]], k: int = 10
) -> list[sensegraph.PredictionsOfLine]:
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as file:
        print(*map("\t".join, rows), sep="\n", file=file, flush=True)
        return list(graph.predict(file=file.name, k=k))


def training_times(graph: sensegraph.Graph, data: Path) -> None:
    commands = [["transfer"], ["predictor"], ["predictor", "--valid", str(data / "valid.txt.gz")]]
    times = [measured(*sensegraph_command(graph.home, "train", *each, "-q")).seconds for each in commands]
    for words, seconds in zip(commands, times, strict=True):
        print(f"train {' '.join(words[:2])}: {seconds:.0f} s, {seconds / times[0]:.1f} × train transfer")


def query_times(graph: sensegraph.Graph, data: Path) -> None:
    """The kinds of query take turns, so that a change in the machine's load affects all alike."""
    queries: dict[str, Callable[[Triple], object]] = {
        **{
            f"two hops, {name}": lambda fact, text=text: graph.query(text, id=fact.head)
            for name, text in TWO_HOPS.items()
        },
        "tails": lambda fact: graph.predict(fact.head, fact.relation),
        "heads": lambda fact: graph.predict(relation=fact.relation, tail=fact.tail),
        "the relation": lambda fact: graph.predict(fact.head, tail=fact.tail),
        "any missing fact": lambda fact: graph.predict(fact.head),
    }
    seconds: dict[str, list[float]] = {name: [] for name in queries}
    for fact in random.Random(0).sample(read_triples([data / "train.txt.gz"]), 2 * QUESTIONS):
        for name, query in queries.items():
            with Stopwatch() as watch:
                query(fact)
            seconds[name].append(watch.seconds)
    medians = {name: statistics.median(each[QUESTIONS:]) for name, each in seconds.items()}
    for name, median in medians.items():
        ratios = ", ".join(f"{median / medians[f'two hops, {each}']:.1f} × {each}" for each in TWO_HOPS)
        print(f"{name}: {median * 1000:.1f} ms, {ratios}")


def scale(work: Path, facts: int) -> None:
    times = []
    for count in (facts, 10 * facts):
        files = generate("triples", work, Shape(count, count // FACTS_OF_AN_ENTITY))
        shutil.rmtree(work / "home", ignore_errors=True)
        with running(work / "home") as graph:
            graph.load("triples", files.train)
            seconds, peaks, _ = measured(*sensegraph_command(graph.home, *TRAIN), memory=_peak, interval=0.2)
            mrr = graph.evaluate("triples", files.held_out, method="predictor")["mrr"]
        times.append(seconds)
        taken = f"{seconds:.0f} s, {seconds / times[0]:.1f} ×, {peaks['job'] / 1e6:.0f} MB"
        print(f"{count:,} facts: {taken}, MRR {mrr:.3f}", flush=True)


def _peak(process: psutil.Process) -> Counter[str]:
    return Counter(job=process.memory_info().rss)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["quality", "speed", "scale"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--home")
    parser.add_argument("--split", choices=["valid", "test"], default="valid")
    parser.add_argument("--facts", type=int, default=200_000)
    arguments = parser.parse_args()
    if arguments.what == "scale":
        scale(arguments.folder, arguments.facts)
        return
    with sensegraph.connect(arguments.home) as graph:
        if arguments.what == "quality":
            quality(graph, arguments.folder, arguments.split)
        else:
            training_times(graph, arguments.folder)
            query_times(graph, arguments.folder)


if __name__ == "__main__":
    main()
