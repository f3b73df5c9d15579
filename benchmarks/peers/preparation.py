"""Times the way from a dump to data that is ready to train on, against Wikipedia2Vec's preprocessing."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers.bench import THREADS, Bench, Row, measured_row
from benchmarks.processes import Stopwatch, running, sensegraph_command
from sensegraph.core.records import Text
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.graph import streaming
from sensegraph.text.segments import tokenized
from sensegraph.training.articles import Articles


class Files(NamedTuple):
    """The files that Wikipedia2Vec's four preprocessing steps write."""

    pages: Path
    words: Path
    links: Path
    mentions: Path


def first_load(bench: Bench) -> Iterator[Row]:
    """Yields a row for each system.

    Ours counts the server's start, the load with its tokenizing, and then building the vocabularies and the
    link graph (`stream`), although the time of `train` counts those again.
    """
    settings = MpmeSettings()
    with tempfile.TemporaryFile() as shards:  # Compiles the kernels, or loads them.
        Corpus(tokenized([Text("A", "A", "A", [], [], [])]), [], shards, settings)
    with preprocessed(bench, settings) as (_, steps):
        seconds, gigabytes = ([step[name] for step in steps] for name in ("seconds", "gigabytes"))
        yield {"system": "Wikipedia2Vec", "seconds": sum(seconds), "gigabytes": max(gigabytes)}
    with tempfile.TemporaryDirectory(dir=bench.work) as home, running(Path(home)) as graph:
        row, _ = measured_row(*sensegraph_command(graph.home, "load", "wikipedia", bench.dump))
        with Stopwatch() as watch, tempfile.TemporaryFile() as shards:
            database = graph._loaded()
            articles = Articles(database, graph._cache).tokenized()
            Corpus(articles, streaming.outlinks(database), shards, settings)
        stream = watch.seconds
        yield row | {"system": "sensegraph", "seconds": row["seconds"] + stream, "stream": stream}


def wikipedia2vec(bench: Bench, *arguments: object) -> Row:
    """Runs one of Wikipedia2Vec's commands, and returns its time and memory."""
    return measured_row(bench.python.with_name("wikipedia2vec"), *arguments, "--pool-size", THREADS)[0]


@contextmanager
def preprocessed(bench: Bench, settings: MpmeSettings) -> Iterator[tuple[Files, list[Row]]]:
    """Runs Wikipedia2Vec's preprocessing, and yields its files and each step's time and memory."""
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        files = Files(*(Path(folder, name) for name in Files._fields))
        least = "--min-word-count", settings.min_count, "--min-entity-count", settings.min_links
        steps = (
            ("build-dump-db", bench.dump, files.pages),
            ("build-dictionary", files.pages, files.words, *least),
            ("build-link-graph", files.pages, files.words, files.links),
            # Otherwise its training lower-cases a whole section for each word, and is many times slower.
            ("build-mention-db", files.pages, files.words, files.mentions, "--case-sensitive=true"),
        )
        yield files, [wikipedia2vec(bench, *step) for step in steps]
