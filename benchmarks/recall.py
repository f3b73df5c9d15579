"""Measures the recall and the speed of `nearest`, against an exact search over the same vectors.

python -m benchmarks.recall [--home DIR] [--queries N]
"""

import argparse

import numpy as np

import sensegraph
from benchmarks.processes import Stopwatch
from sensegraph.embeddings.registry import entity_spaces
from sensegraph.graph import vector_read

K = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("--queries", type=int, default=500)
    arguments = parser.parse_args()
    with sensegraph.connect(arguments.home) as graph:
        [row] = graph.query("MATCH (entity:Entity) RETURN collect(entity.id) AS ids")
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
