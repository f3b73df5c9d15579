"""Compares MPME with word2vec, Entity2vec, SPME and ALIGN: Cao et al. 2017, tables 1 to 5 and figure 3.

    python -m benchmarks.papers.mpme DATA WORK

DATA has wikipedia/articles.jsonl.xz and redirects.tsv, relatedness/KORE.txt, and linking/aida-train, -testa
and -testb.jsonl.xz. It leaves mpme.md, mpme.png and a graph in WORK.
"""

import argparse
from pathlib import Path

from gensim.test.utils import datapath

from benchmarks.papers.mpme.comparison import Tests, compare
from benchmarks.papers.report import Report
from benchmarks.processes import running
from sensegraph.embeddings.mpme.settings import MpmeSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--phrases", nargs="+", default=["mercury", "python", "java"], help="for table 1")
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    linking = [data / f"linking/aida-{split}.jsonl.xz" for split in ("train", "testa", "testb")]
    analogies = Path(datapath("questions-words.txt"))
    tests = Tests(arguments.phrases, data / "relatedness/KORE.txt", analogies, linking)
    with running(work / "mpme") as graph:
        graph.load("wikipedia", data / "wikipedia/articles.jsonl.xz")
        graph.load("redirects", data / "wikipedia/redirects.tsv")
        compare(graph._loaded(), tests, MpmeSettings(), Report(work / "mpme"))


if __name__ == "__main__":
    main()
