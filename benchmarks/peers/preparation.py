"""From a dump to ready-to-train, beside Wikipedia2Vec's four preprocessing steps."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers.bench import THREADS, Bench, Row, measured_row
from benchmarks.processes import Stopwatch, running, sensegraph_command
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.graph import streaming


class Files(NamedTuple):
    pages: Path
    words: Path
    links: Path
    mentions: Path


def first_load(bench: Bench) -> Iterator[Row]:
    """Ours is a load into a new home, with the server's start; and `stream`, the cutting into tokens."""
    settings = MpmeSettings()
    with preprocessed(bench, settings) as (_, steps):
        seconds, gigabytes = ([step[name] for step in steps] for name in ("seconds", "gigabytes"))
        yield {"system": "Wikipedia2Vec", "seconds": sum(seconds), "gigabytes": max(gigabytes)}
    with tempfile.TemporaryDirectory(dir=bench.work) as home, running(Path(home)) as graph:
        row, _ = measured_row(*sensegraph_command(graph.home, "load", "wikipedia", bench.dump))
        with Stopwatch() as watch, tempfile.TemporaryFile() as tokens:
            database = graph._loaded()
            Corpus(streaming.texts(database), streaming.outlinks(database), tokens, settings)
        stream = watch.seconds
        yield row | {"system": "sensegraph", "seconds": row["seconds"] + stream, "stream": stream}


def wikipedia2vec(bench: Bench, *arguments: object) -> Row:
    return measured_row(bench.python.with_name("wikipedia2vec"), *arguments, "--pool-size", THREADS)[0]


@contextmanager
def preprocessed(bench: Bench, settings: MpmeSettings) -> Iterator[tuple[Files, list[Row]]]:
    """Wikipedia2Vec's files, and what each step took."""
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        files = Files(*(Path(folder, name) for name in Files._fields))
        least = "--min-word-count", settings.min_count, "--min-entity-count", settings.min_links
        steps = (
            ("build-dump-db", bench.dump, files.pages),
            ("build-dictionary", files.pages, files.words, *least),
            ("build-link-graph", files.pages, files.words, files.links),
            # Otherwise its training lowers a whole section anew for each word, and is many times slower.
            ("build-mention-db", files.pages, files.words, files.mentions, "--case-sensitive=true"),
        )
        yield files, [wikipedia2vec(bench, *step) for step in steps]
