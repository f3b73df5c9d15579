"""Measures the recall and the speed of `nearest`, against an exact search over the same vectors.

python -m benchmarks.recall [--home DIR] [--queries N] [--file N]

With --file, it times that many names through `nearest --file` instead, beside one call for each.
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np

import sensegraph
from benchmarks.processes import Stopwatch
from sensegraph.core.progress import log
from sensegraph.embeddings.registry import entity_spaces
from sensegraph.graph import vector_read

K = 10


def many(graph: sensegraph.Graph, count: int) -> None:
    rows = graph.query(
        "MATCH (e:Entity) WHERE e.title IS NOT NULL AND EXISTS { (e)-[:LINKS_TO|FACT]-() } "
        "RETURN e.title AS title, e.embedding IS NOT NULL AS trained ORDER BY title"
    )
    for kind, chosen in (("with vectors", [row for row in rows if row["trained"]]), ("of any kind", rows)):
        names = [row["title"] for row in random.Random(0).sample(chosen, count)]
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "names.txt")).write_text("\n".join(["name", *names]))
            with Stopwatch() as together:
                lines = list(graph.nearest(file=path))
        with Stopwatch() as singly:
            same = [
                len({*ids(graph.nearest(each.query))} & {*ids(each.neighbours)})
                for each in lines
                if each.entity
            ]
        print(
            f"{len(same):,} of {count:,} names {kind}: {together.seconds:.1f} s from a file, "
            f"{singly.seconds:.0f} s one by one, {singly.seconds / together.seconds:.1f} times as fast, "
            f"{np.mean(same) / K:.1%} the same"
        )


def ids(found: list[sensegraph.Neighbour]) -> list[str]:
    return [each.id for each in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--file", type=int)
    arguments = parser.parse_args()
    log.setLevel("ERROR")
    with sensegraph.connect(arguments.home) as graph:
        if arguments.file:
            many(graph, arguments.file)
            return
        [row] = graph.query(
            "MATCH (entity:Entity) WHERE entity.kind IS NULL RETURN collect(entity.id) AS ids"
        )
        for space, declared in entity_spaces().items():
            vectors = vector_read.entities(graph._loaded(), row["ids"], declared)
            table = vectors.values if declared.metric == "euclidean" else vectors.unit()
            recalls, seconds = [], []
            for start in np.random.default_rng(0).permutation(len(table))[: arguments.queries]:
                order = np.argsort(np.square(table - table[start]).sum(axis=1))
                exact = {vectors.keys[other] for other in order[order != start][:K]}
                with Stopwatch() as watch:
                    found = graph.nearest(vectors.keys[start], K, space)
                seconds.append(watch.seconds)
                recalls.append(len(exact & {entity.id for entity in found}) / len(exact))
            print(
                f"{space:5}  {len(table):7,} vectors  recall@{K} {np.mean(recalls):.3f}  "
                f"median {1000 * np.median(seconds):.0f} ms"
            )


if __name__ == "__main__":
    main()
