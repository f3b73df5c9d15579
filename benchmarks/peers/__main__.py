"""Compares sensegraph with gensim, Wikipedia2Vec and PyKEEN, on the same data and number of threads.

    python -m benchmarks.peers WORK --dump DUMP.xml.bz2 --triples FB15K-237 --kore KORE.txt \\
        --sentences SENTENCES.jsonl

It installs the peers into WORK/venv, and leaves results.json, table.md and plot.png in WORK. A part that is
run again replaces its own results. Nothing else should run on the machine meanwhile.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.peers import everyday, facts, preparation, tables, text
from benchmarks.peers.bench import OUTSIDE, Bench

PARTS = {
    "preparation": preparation.first_load,
    "text": text.text_loss,
    "wikipedia": text.whole_runs,
    "facts": facts.transe,
    "refresh": everyday.refresh,
    "start": everyday.first_load,
    "asking": everyday.asking,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--dump", type=Path, required=True, help="a MediaWiki dump, as bzip2")
    parser.add_argument("--triples", type=Path, required=True, help="has the three splits, and names.tsv")
    parser.add_argument("--kore", type=Path, required=True)
    parser.add_argument("--sentences", type=Path, required=True, help="about the triples' entities")
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--pykeen-seconds", type=int, default=480, help="how long PyKEEN trains")
    parser.add_argument("--brief", action="store_true", help="leave out the runs that no ratio needs")
    arguments = parser.parse_args()
    files = "work", "dump", "triples", "kore", "sentences"
    bench = Bench(*(getattr(arguments, each).absolute() for each in files))
    bench.pykeen_seconds, bench.brief = arguments.pykeen_seconds, arguments.brief
    if not bench.python.exists():
        subprocess.run([sys.executable, "-m", "venv", bench.work / "venv"], check=True)
    requirements = Path(__file__).with_name("requirements.txt")
    subprocess.run([bench.python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
    kept = bench.work / "results.json"
    results = json.loads(kept.read_text()) if kept.exists() else {}
    for part in arguments.parts:
        results[part] = []
        for row in PARTS[part](bench):
            print(row, file=sys.stderr, flush=True)
            results[part].append(row)
            kept.write_text(json.dumps(results, indent=1))
    (bench.work / "table.md").write_text(written := tables.markdown(results), encoding="utf-8")
    subprocess.run([bench.python, OUTSIDE / "plot.py", kept, bench.work / "plot.png"], check=True)
    print(written)


if __name__ == "__main__":
    main()
