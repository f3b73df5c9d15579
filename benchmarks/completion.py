"""Times a warm `complete` against one bare Cypher query for the same subject's two-hop neighbourhood.

python -m benchmarks.completion [--home DIR] SENTENCES.jsonl

Each sentence is typed as far as its object. The subject is not given, so `complete` has to find it.
"""

import argparse
from pathlib import Path

import numpy as np

import sensegraph
from benchmarks.processes import Stopwatch
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.sentences_jsonl import read_sentences
from sensegraph.text import patterns

BARE = """MATCH (:Entity {id: $id})-[:FACT]-()((between WHERE between.factCount <= 200)-[:FACT]-()){0,1}(end)
RETURN collect(DISTINCT end.id) AS ids"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("sentences", type=Path)
    arguments = parser.parse_args()
    seconds, bare, right, explained, refused = [], [], [], [], 0
    with sensegraph.connect(arguments.home) as graph:
        with Stopwatch() as reading:
            graph._completer()
        print(f"reading the model: {reading.seconds:.1f} s")
        for sentence in read_sentences(InputFile(arguments.sentences)):
            after = sentence.pattern.partition(patterns.OBJECT)[2]
            named = graph.query("MATCH (e:Entity {id: $id}) RETURN e.name AS name", id=sentence.subject)
            if not named or patterns.SUBJECT in after or patterns.is_question(sentence.pattern):
                continue
            typed = sentence.pattern.partition(patterns.OBJECT)[0].replace(patterns.SUBJECT, named[0]["name"])
            try:
                with Stopwatch() as completing:
                    found = graph.complete(f"{typed}___")
            except sensegraph.SensegraphError:
                refused += 1
                continue
            with Stopwatch() as querying:
                graph.query(BARE, id=sentence.subject)
            seconds.append(completing.seconds)
            bare.append(querying.seconds)
            starts = [each.path.entities[0].id for each in found if each.path]
            right.append(sentence.subject in starts)
            explained.append(len(starts) / len(found))
    median, slow = 1000 * np.percentile(seconds, [50, 95])
    print(f"median {median:.0f} ms, 95th percentile {slow:.0f} ms")
    print(f"{np.median(seconds) / np.median(bare):.1f} × the bare query's {1000 * np.median(bare):.0f} ms")
    print(f"{len(seconds)} completed, {refused} refused; subject found in {np.mean(right):.3f}")
    print(f"answers with a path: {np.mean(explained):.3f}")


if __name__ == "__main__":
    main()
