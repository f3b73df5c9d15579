"""Measures what is lost when data comes as users have it: as a native graph, or as text without anchors.

    python -m benchmarks.own_data graph WORK FB15K-237 [--split valid|test]
    python -m benchmarks.own_data documents WORK WIKIPEDIA [--names articles|all] [--kore KORE.txt]

`graph` stores the training triples with a relationship type for each relation, and compares `load graph` with
`load triples`. `documents` takes the anchors out of `articles.jsonl.xz`, and compares `load documents` with
`load wikipedia`. The only names are then the redirects, and the titles of the articles or of all that they
link to. Choose settings by the agreement with the anchored run, and never by KORE, which is a test set.
"""

import argparse
import json
import lzma
import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from scipy.stats import spearmanr

import sensegraph
from sensegraph import cypher
from sensegraph.core import keys
from sensegraph.core.vectors import unit
from sensegraph.embeddings import registry
from sensegraph.evaluation.relatedness import relatedness
from sensegraph.evaluation.tasks import read_triples
from sensegraph.graph import lookup
from sensegraph.loaders.eval_sets import read_rankings
from sensegraph.loaders.files import InputFile

SPACES = ("links", "text")
SEEDS, CANDIDATES = 500, 20


@contextmanager
def served(home: Path, keep: bool = False) -> Iterator[sensegraph.Graph]:
    """Yields a managed graph, which is empty unless it is kept from an earlier run, and stops it after."""
    if not keep:
        shutil.rmtree(home, ignore_errors=True)
    with sensegraph.Graph(home) as graph:
        graph.start()
        try:
            yield graph
        finally:
            graph.stop()


@contextmanager
def timed(task: str) -> Iterator[None]:
    started = perf_counter()
    yield
    print(f"{task}: {perf_counter() - started:.0f} s", flush=True)


def store_natively(graph: sensegraph.Graph, triples: Path) -> None:
    by_type = defaultdict(list)
    for head, relation, tail in read_triples([triples]):
        by_type[relation].append([head, tail])
    graph.query("CREATE CONSTRAINT FOR (topic:Topic) REQUIRE topic.mid IS UNIQUE")
    mids = sorted({mid for pairs in by_type.values() for pair in pairs for mid in pair})
    graph.query("UNWIND $mids AS mid CREATE (:Topic {mid: mid})", mids=mids)
    for type, pairs in by_type.items():
        graph.query(
            f"""UNWIND $pairs AS pair MATCH (a:Topic {{mid: pair[0]}}), (b:Topic {{mid: pair[1]}})
            USING INDEX a:Topic(mid) USING INDEX b:Topic(mid) CREATE (a)-[:{cypher.identifier(type)}]->(b)""",
            pairs=pairs,
        )


def compare_graph(work: Path, data: Path, split: str) -> None:
    tested, other = (data / f"{name}.txt.gz" for name in (split, "test" if split == "valid" else "valid"))
    for kind in ("triples", "graph"):
        with served(work / kind) as graph:
            if kind == "graph":
                store_natively(graph, data / "train.txt.gz")
            with timed(f"load {kind}"):
                graph.load(kind, *[data / "train.txt.gz"] * (kind == "triples"), importer=False)
            with timed("train transfer"):
                graph.train("transfer")
            print(f"MRR through load {kind}: {graph.evaluate('triples', tested, known=other)['mrr']:.4f}")
            if kind == "graph":
                with timed("load graph --replace"):
                    print(graph.load("graph", replace=True))
                with timed("load graph --write-to"):
                    graph.load("graph", write_to="vector")
                print(graph.query("MATCH (topic:Topic) RETURN count(topic), count(topic.vector)"))


def read_articles(data: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(data / "articles.jsonl.xz", "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def stored_vectors(graph: sensegraph.Graph, titles: set[str]) -> dict[str, dict[str, np.ndarray]]:
    """Returns the unit vector of each title in each space, leaving out those that would be inferred."""
    spaces, found = graph._spaces(), {}
    ids = lookup.unambiguous(spaces.database, titles)
    for name in SPACES:
        table = spaces.stored(sorted(set(ids.values())), registry.space(name))
        values = unit(table.values)
        found[name] = {title: values[table.rows[id]] for title, id in ids.items() if id in table.rows}
    return found


def compare_documents(work: Path, data: Path, names: str, kore: Path | None, keep: bool) -> None:
    outlinks = {each["title"]: each["outlinks"] for each in read_articles(data)}
    titles = set(outlinks).union(*(outlinks.values() if names == "all" else ()))
    random_seeds = random.Random(0).sample(sorted(outlinks), SEEDS)
    linked = [
        (seed, [each for each in outlinks[seed] if each in outlinks][:CANDIDATES]) for seed in random_seeds
    ]
    judged = read_rankings(InputFile(kore)) if kore else []
    asked = {title for seed, others in (*linked, *judged) for title in (seed, *others)}

    with served(work / "anchored", keep) as graph:
        if not graph.status().runs:
            graph.load("wikipedia", data / "articles.jsonl.xz", redirects=data / "redirects.tsv")
            with timed("train mpme --no-linker, with anchors"):
                graph.train("mpme", linker=False)
        anchored = stored_vectors(graph, asked)
    with served(work / f"documents-{names}", keep) as graph:
        if not graph.status().runs:
            numbered = (
                (str(number), title) for number, title in enumerate(sorted(titles)) if not keys.is_mid(title)
            )
            graph.load("titles", numbered, redirects=data / "redirects.tsv")
            bare = ({"title": each["title"], "text": each["text"]} for each in read_articles(data))
            with timed(f"load documents, with {len(titles):,} titles"):
                print(graph.load("documents", bare))
            with timed("train mpme --no-linker, on documents"):
                graph.train("mpme", linker=False)
        matched = stored_vectors(graph, asked)

    for space in SPACES:
        runs = anchored[space], matched[space]
        first, second = (cosines(run, linked, *runs) for run in runs)
        pairs = zip(first, second, strict=True)
        agreement = [spearmanr(a, b, nan_policy="omit")[0] for a, b in pairs if np.isfinite(a).sum() > 4]
        print(
            f"{space}: agreement with the anchored run {np.mean(agreement):.3f}, on {len(agreement)} articles"
        )
        if judged:
            with_anchors, without = (relatedness(cosines(run, judged, *runs)) for run in runs)
            print(
                f"{space}: KORE {with_anchors['spearman']:.3f} with anchors and {without['spearman']:.3f} "
                f"without, on the {without['coverage']:.3f} of its pairs that both have"
            )


def cosines(
    vectors: dict[str, np.ndarray], rankings: list[tuple[str, list[str]]], *runs: dict[str, np.ndarray]
) -> list[np.ndarray]:
    """Returns each seed's cosines with its candidates, and NaN where one of the runs lacks a vector."""
    shared = set(vectors).intersection(*runs)
    return [
        np.array([vectors[seed] @ vectors[each] if {seed, each} <= shared else np.nan for each in others])
        for seed, others in rankings
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["graph", "documents"])
    parser.add_argument("work", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["valid", "test"], default="valid")
    parser.add_argument("--names", choices=["articles", "all"], default="all")
    parser.add_argument("--kore", type=Path)
    parser.add_argument("--keep", action="store_true", help="Use the trained graphs of an earlier run.")
    given = parser.parse_args()
    if given.task == "graph":
        compare_graph(given.work, given.data, given.split)
    else:
        compare_documents(given.work, given.data, given.names, given.kore, given.keep)


if __name__ == "__main__":
    main()
