"""Compares TRANSFER with its paper's baselines: Wei et al. 2017, tables 3 and 4 and figures 4 to 6 and 9.

    python -m benchmarks.papers.transfer DATA WORK

DATA has freebase/fb15k-237/, with train.txt.gz, names.tsv and wikipedia-titles.tsv, and sentences/, with
SPADES's and FreebaseQA's splits. It leaves transfer.md, transfer.png and a graph in WORK.
"""

import argparse
from pathlib import Path

from benchmarks.papers.report import Report
from benchmarks.papers.transfer.comparison import Tests, compare
from benchmarks.processes import running


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    facts, sentences = arguments.data / "freebase/fb15k-237", arguments.data / "sentences"
    tests = Tests(
        *(sentences / f"{each}.jsonl" for each in ("spades-valid", "spades-test", "freebaseqa-test"))
    )
    with running(arguments.work / "transfer") as graph:
        graph.load("triples", facts / "train.txt.gz")
        graph.load("names", facts / "names.tsv")
        graph.load("titles", facts / "wikipedia-titles.tsv")
        graph.load("sentences", sentences / "spades-train.jsonl", sentences / "freebaseqa-train.jsonl")
        compare(graph, tests, {}, Report(arguments.work / "transfer"))


if __name__ == "__main__":
    main()
