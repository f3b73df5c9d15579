"""Compares `refresh` with a full `train`, after training on nine tenths of the data and loading the rest.

    python -m benchmarks.refresh DATA WORK [--rounds 10]

DATA has wikipedia/{articles.jsonl.xz,redirects.tsv}, freebase/fb15k-237/ and relatedness/KORE.txt.
WORK gets three managed homes. The first, `base`, is kept for the next time.

One link in ten of the later articles is never loaded. Those that touch an entity which had no vector
before are the new entities' held-out links: the other end is ranked among 1,000 other such ends.
Each further round loads a newer revision of some articles, and refreshes all models.
"""

import argparse
import gzip
import json
import lzma
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import sensegraph
from benchmarks.processes import measured, running, sensegraph_command
from sensegraph.core import keys
from sensegraph.core.vectors import Vectors
from sensegraph.embeddings.mpme.state import vectors
from sensegraph.graph import runs, streaming

FACTS = "freebase/fb15k-237"
DISTRACTORS = 1000


def is_tenth(text: str) -> bool:
    """Picks one text in ten, the same ones on every run."""
    return zlib.crc32(text.encode()) % 10 == 0


def split(data: Path, work: Path) -> None:
    """Writes the data to train on first, the data to load later, and the links that are never loaded."""
    lines = {name: [] for name in ("first.jsonl", "rest.jsonl", "first.tsv", "rest.tsv", "hidden.tsv")}
    with lzma.open(data / "wikipedia/articles.jsonl.xz", "rt", encoding="utf-8") as articles:
        for article in map(json.loads, articles):
            if later := is_tenth(title := article["title"]):
                targets = {*article["outlinks"], *(target for *_, target in article["anchors"])}
                hidden = {target for target in targets if is_tenth(f"{title}\t{target}")}
                article["outlinks"] = [target for target in article["outlinks"] if target not in hidden]
                article["anchors"] = [anchor for anchor in article["anchors"] if anchor[2] not in hidden]
                lines["hidden.tsv"] += [f"{title}\t{target}\n" for target in sorted(hidden)]
            lines["rest.jsonl" if later else "first.jsonl"].append(json.dumps(article) + "\n")
    with gzip.open(data / FACTS / "train.txt.gz", "rt", encoding="utf-8") as triples:
        for triple in triples:
            lines["rest.tsv" if is_tenth(triple) else "first.tsv"].append(triple)
    for name, content in lines.items():
        (work / name).write_text("".join(content), encoding="utf-8")


def prepare(data: Path, work: Path) -> None:
    """Makes the home `base`, which is trained on the first part of the data and has the rest loaded."""
    split(data, work)
    shutil.rmtree(work / "loading", ignore_errors=True)
    with running(work / "loading") as graph:
        graph.load("redirects", data / "wikipedia/redirects.tsv")
        graph.load("titles", data / FACTS / "wikipedia-titles.tsv")
        graph.load("wikipedia", work / "first.jsonl")
        graph.load("triples", work / "first.tsv")
        timed(graph, "train")
        graph.load("wikipedia", work / "rest.jsonl")
        graph.load("triples", work / "rest.tsv")
    (work / "loading").rename(work / "base")


@contextmanager
def copy_of_base(work: Path, name: str) -> Iterator[sensegraph.Graph]:
    """Yields a running graph in a fresh copy of the home `base`."""
    with running(work / name) as graph:
        graph.stop()  # A benchmark that was killed may have left its server running here.
        shutil.rmtree(work / name, ignore_errors=True)
        shutil.copytree(work / "base", work / name)
        graph.start()
        yield graph


def timed(graph: sensegraph.Graph, *arguments: str) -> tuple[float, list[dict]]:
    """Runs a job in a process of its own, as a scheduler would. Returns its seconds and its runs."""
    job = measured(*sensegraph_command(graph.home, *arguments, "--json"))
    return job.seconds, json.loads(job.printed)


def entities(graph: sensegraph.Graph) -> Vectors:
    """Returns the live MPME run's entity vectors."""
    run = runs.live(graph._loaded(), "mpme")
    assert run is not None
    return vectors(runs.read_state(graph._loaded(), run))["Entity.embedding"].in_memory()


def new_links(graph: sensegraph.Graph, work: Path, before: Vectors) -> list[tuple[str, str]]:
    """Returns the held-out links as (entity that had no vector before, other end)."""
    ids = streaming.aliases(graph._loaded())
    pairs = (
        [ids.get(title) or keys.of_title(title) for title in map(keys.title, line.split("\t"))]
        for line in (work / "hidden.tsv").read_text(encoding="utf-8").splitlines()
    )
    return [(a, b) for pair in pairs for a, b in (pair, pair[::-1]) if a not in before.rows and a != b]


def link_mrr(table: Vectors, links: list[tuple[str, str]]) -> tuple[float, int]:
    """Returns the MRR of each link's other end among the distractors, and the number of links scored."""
    unit = table.unit()
    new, other = np.array([[table.rows[a], table.rows[b]] for a, b in links if {a, b} <= table.rows.keys()]).T
    by_key = [table.rows[key] for key in sorted({table.keys[row] for row in other})]
    wrong = np.random.default_rng(0).permutation(by_key)[:DISTRACTORS]
    above = unit[new] @ unit[wrong].T > (unit[new] * unit[other]).sum(axis=1, keepdims=True)
    return float(np.mean(1 / (1 + (above & (wrong != other[:, None])).sum(axis=1)))), len(new)


def show(name: str, graph: sensegraph.Graph, job: tuple, data: Path, before: Vectors, links: list) -> None:
    """Prints a line with a job's time, the drift and the quality of its vectors, and the store's size."""
    seconds, made = job
    kore = graph.evaluate("relatedness", data / "relatedness/KORE.txt")
    facts = graph.evaluate("triples", data / FACTS / "test.txt.gz", known=data / FACTS / "valid.txt.gz")
    now = entities(graph)
    old = [key for key in before.keys if key in now.rows]
    first, last = (table.unit()[[table.rows[key] for key in old]] for table in (before, now))
    drift = {place: row for run in made for place, row in run["report"]["vectors"].items()}
    cosines = " / ".join(
        f"{drift[f'Entity.{each}']['median_cosine']:.3f}" for each in ("embedding", "factEmbedding")
    )
    store = sum(file.stat().st_size for file in (graph.home / "neo4j/data/databases").rglob("*"))
    mrr, cases = link_mrr(now, links)
    print(
        f"{name:9} {seconds:4.0f} s  cosine {cosines} (links, to the first run: "
        f"{np.median((first * last).sum(axis=1)):.3f})  KORE {kore['spearman']:.3f}  MRR {facts['mrr']:.4f}  "
        f"new entities' links {mrr:.4f} of {cases}  store {store / 1e6:,.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rounds", type=int, default=10, help="refreshes in a row")
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    if not (work / "base").exists():
        work.mkdir(exist_ok=True)
        prepare(data, work)

    with copy_of_base(work, "train") as graph:
        before = entities(graph)
        links = new_links(graph, work, before)
        show("train", graph, timed(graph, "train"), data, before, links)
    with copy_of_base(work, "refresh") as graph:
        show("refresh 1", graph, timed(graph, "refresh"), data, before, links)
        later = list(map(json.loads, (work / "rest.jsonl").read_text(encoding="utf-8").splitlines()))
        for number in range(2, arguments.rounds + 1):
            revised = (
                json.dumps(article | {"revision": number}) + "\n" for article in later[number % 10 :: 10]
            )
            (work / "revised.jsonl").write_text("".join(revised), encoding="utf-8")
            graph.load("wikipedia", work / "revised.jsonl", source="rest.jsonl")
            show(f"refresh {number}", graph, timed(graph, "refresh", "--force"), data, before, links)


if __name__ == "__main__":
    main()
