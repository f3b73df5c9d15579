"""From a dump to ready-to-train, beside Wikipedia2Vec's four steps of preprocessing.

    python benchmarks/against_wikipedia2vec.py DUMP.xml.bz2 PATH/TO/wikipedia2vec

Install the peer in an environment of its own. Both use all cores. Our time is that of a first load into a
new home, with the server's start, and then of cutting the text into tokens, which `train` does first.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sensegraph
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.settings import MpmeSettings
from sensegraph.graph import streaming


def timed(*command: object, folder: str) -> float:
    started = time.monotonic()
    subprocess.run(list(map(str, command)), cwd=folder, check=True, stdout=sys.stderr)
    return time.monotonic() - started


def main(dump: Path, peer: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        steps = {
            "build-dump-db": (dump, "db"),
            "build-dictionary": ("db", "words"),
            "build-link-graph": ("db", "words", "links"),
            "build-mention-db": ("db", "words", "mentions"),
        }
        theirs = {step: round(timed(peer, step, *files, folder=folder), 1) for step, files in steps.items()}
        print(f"Wikipedia2Vec {sum(theirs.values()):.0f} s {theirs}", flush=True)
        with sensegraph.Graph(Path(folder) / "home") as graph, tempfile.TemporaryFile() as tokens:
            try:
                command = sys.executable, "-m", "sensegraph", "load", "wikipedia", dump, "--home", graph.home
                load, started = timed(*command, folder=folder), time.monotonic()
                database = graph._loaded()
                Corpus(streaming.texts(database), streaming.outlinks(database), tokens, MpmeSettings())
                cut = time.monotonic() - started
                print(f"sensegraph {load + cut:.0f} s (load {load:.0f}, tokens {cut:.0f})")
                print(f"ratio {(load + cut) / sum(theirs.values()):.2f}", graph.status().counts)
            finally:
                graph.stop()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(each).absolute() for each in sys.argv[1:]))
