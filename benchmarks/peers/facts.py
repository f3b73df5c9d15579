"""Compares `train transfer` with PyKEEN's TransE. Both are scored on the same sample of the test triples."""

import gzip
import json
import random
from collections.abc import Iterator

from benchmarks.peers.bench import OUTSIDE, THREADS, Bench, Row, measured_row, trained
from sensegraph.embeddings.transfer.settings import TransferSettings

SAMPLE = 2000
EPOCHS = 1, 2, 3, TransferSettings().epochs


def transe(bench: Bench) -> Iterator[Row]:
    train, valid, test = (bench.triples / f"{split}.txt.gz" for split in ("train", "valid", "test"))
    with gzip.open(test, "rt", encoding="utf-8") as lines:
        chosen = random.Random(0).sample(list(lines), SAMPLE)
    (sample := bench.work / "sample.tsv").write_text("".join(chosen), encoding="utf-8")
    used, printed = measured_row(
        bench.python, OUTSIDE / "with_pykeen.py", bench.pykeen_seconds, THREADS, sample, train, valid, test
    )
    yield from ({"system": "PyKEEN"} | used | json.loads(line) for line in printed.splitlines())
    for epochs, ranks in (*((epochs, 1) for epochs in EPOCHS), (EPOCHS[-1], 2))[: 3 if bench.brief else None]:
        with bench.graph("triples", train) as graph:
            row = {"epochs": epochs} | trained(graph, "transfer", "--epochs", epochs, ranks=ranks)
            row["mrr"] = graph.evaluate("triples", sample, known=[valid, test])["mrr"]
            if epochs == EPOCHS[-1]:
                row["mrr_of_all"] = graph.evaluate("triples", test, known=[valid])["mrr"]
            yield row
