"""Times everyday commands, each beside a yardstick of its own, since no peer has such commands."""

import json
from collections.abc import Iterator

import sensegraph
from benchmarks import shell, startup
from benchmarks.peers.bench import Bench, Row, measured_row
from benchmarks.processes import sensegraph_command
from sensegraph.graph import streaming

CHANGED_ONE_IN = 100
KEPT_SHARE = 0.8
"""A changed article is cut short to this share of its text."""


def refresh(bench: Bench) -> Iterator[Row]:
    """Yields rows for a full `train`, and for two refreshes, each after one article in a hundred changed."""
    with bench.graph("wikipedia", bench.dump) as graph:
        for number, command in enumerate((["train"], ["refresh"], ["refresh", "--replay", "0.05"])):
            if number:
                _revise(bench, graph, number)
            row, _ = measured_row(*sensegraph_command(graph.home, *command))
            metrics = graph.runs("mpme")[0].metrics
            parts = {part: metrics[f"{part}_seconds"] for part in ("stream", "fit", "write", "count")}
            yield {"system": " ".join(command)} | row | parts


def first_load(_: Bench) -> Iterator[Row]:
    """Yields rows for a ten-line load into a new home, and for two kinds of start."""
    for system, seconds in zip(("ten-line load", "bare start", "start"), startup.times(), strict=True):
        yield {"system": system, "seconds": seconds}


def asking(bench: Bench) -> Iterator[Row]:
    """Yields a row for each command of `benchmarks.shell`, on a graph of facts, names and sentences."""
    with bench.graph("triples", bench.triples / "train.txt.gz") as graph:
        graph.load("names", bench.triples / "names.tsv")
        graph.load("sentences", bench.sentences)
        graph.train("transfer", epochs=1)
        for system, (_, seconds) in shell.times(graph).items():
            yield {"system": system, "seconds": seconds}


def _revise(bench: Bench, graph: sensegraph.Graph, number: int) -> None:
    """Loads a shorter revision of every hundredth article, from the one with this number on."""
    titles = [title for _, title, _ in streaming.digests(graph._loaded())][number::CHANGED_ONE_IN]
    with (path := bench.work / "revised.jsonl").open("w", encoding="utf-8") as file:
        for batch in streaming.articles_titled(graph._loaded(), titles):
            for _, article in batch:
                text = article.text[: int(KEPT_SHARE * len(article.text))]
                anchors = [anchor for anchor in article.anchors if anchor.end <= len(text)]
                fields = {"title": article.title, "text": text, "anchors": anchors, "revision": 2**40}
                print(json.dumps(fields), file=file)
    graph.load("wikipedia", path, source=bench.dump.name)
