"""Times the first load of a generated RDF dump in Freebase's proportions.

    python -m benchmarks.freebase DATA WORK [--lines 10000000]

Each subject has a name, four of FB15k-237's facts, and 35 literals from a sample of the real dump.
"""

import argparse
import gzip
import shutil
from itertools import cycle, islice
from pathlib import Path

from benchmarks.processes import running
from benchmarks.scale import measure_and_print
from sensegraph.loaders.rdf.vocabularies import FREEBASE

FACTS, LITERALS = 4, 35


def iri(id: str) -> str:
    """Returns the dump's spelling of one of FB15k-237's ids."""
    return f"<{FREEBASE}{id.strip('/').replace('./', '/').replace('/', '.')}>"


def generate(data: Path, file: Path, lines: int) -> None:
    with gzip.open(data / "freebase/fb15k-237/train.txt.gz", "rt", encoding="utf-8") as table:
        facts = cycle([f"{iri(relation)}\t{iri(tail)}\t.\n" for _, relation, tail in map(str.split, table)])
    with gzip.open(data / "freebase/dumps/obama.nt.gz", "rt", encoding="utf-8") as sample:
        # A title would merge all subjects into one entity.
        literals = cycle(
            [line.split(None, 1)[1] for line in sample if '"' in line and "en_title" not in line]
        )
    with gzip.open(file, "wt", 1, encoding="utf-8") as dump:
        for number in range(lines // (1 + FACTS + LITERALS)):
            name = f'{iri("type/object/name")}\t"Entity {number}"@en\t.\n'
            said = "", name, *islice(facts, FACTS), *islice(literals, LITERALS)
            dump.write(f"{iri(f'm/0_{number}')}\t".join(said))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--lines", type=int, default=10_000_000)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    generate(arguments.data, file := arguments.work / "freebase.gz", arguments.lines)
    shutil.rmtree(home := arguments.work / "freebase-home", ignore_errors=True)
    with running(home) as graph:
        measure_and_print(home, "load", "triples", file)
        print(graph.status().counts)


if __name__ == "__main__":
    main()
