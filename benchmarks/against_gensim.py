"""MPME beside gensim's skip-gram, on the articles in the graph. Replaces the graph's MPME vectors.

python benchmarks/against_gensim.py [--home DIR] [--epochs N]
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from gensim.models import Word2Vec
from gensim.test.utils import datapath

import sensegraph
from sensegraph import tokenizer
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.fitting import fit
from sensegraph.embeddings.settings import MpmeSettings
from sensegraph.evaluation.analogy import analogy
from sensegraph.graph import streaming
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.judgements import read_analogies
from sensegraph.vectors import Vectors


def whole_run(home: Path) -> dict[str, float]:
    """One `train mpme` with the defaults, in a process of its own."""
    command = [sys.executable, "-m", "sensegraph", "train", "mpme", "--json", "--home", str(home)]
    started = time.monotonic()
    run = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {**run["metrics"], "total_seconds": time.monotonic() - started, "peak_gigabytes": peak / 1e9}


def ours(texts: list, settings: MpmeSettings) -> tuple[Vectors, float, int]:
    """The text loss alone: no anchors, no links."""
    with tempfile.TemporaryFile() as cache:
        corpus = Corpus(
            (text._replace(starts=[], ends=[], targets=[]) for text in texts), [], cache, settings
        )
    shards, corpus.shards = corpus.shards, corpus.shards[:1]
    fit(corpus, replace(settings, epochs=1))  # Compiles the kernel, or loads it.
    corpus.shards = shards
    started = time.monotonic()
    model, _ = fit(corpus, settings)
    return Vectors(corpus.words, model.text.detach().numpy()), time.monotonic() - started, corpus.tokens


def gensims(texts: list, settings: MpmeSettings) -> tuple[Vectors, float]:
    """From a file of tokens, which is gensim's fastest mode. Building the vocabulary is not timed."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for text in texts:
            words = tokenizer.words(text.text)
            # gensim takes at most 10,000 words of a line.
            file.writelines(" ".join(words[at : at + 10_000]) + "\n" for at in range(0, len(words), 10_000))
        file.flush()
        model = Word2Vec(
            sg=1,
            vector_size=settings.dim,
            window=settings.window,
            negative=settings.negatives,
            sample=settings.sample,
            min_count=settings.min_count,
            alpha=settings.learning_rate,
            workers=settings.workers,
        )
        model.build_vocab(corpus_file=file.name)
        started = time.monotonic()
        model.train(corpus_file=file.name, total_words=model.corpus_total_words, epochs=settings.epochs)
    return Vectors(model.wv.index_to_key, model.wv.vectors), time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("--epochs", type=int, default=MpmeSettings().epochs, help="for the side-by-side part")
    arguments = parser.parse_args()
    settings = MpmeSettings(epochs=arguments.epochs, later_mentions=False)
    with sensegraph.connect(arguments.home) as graph:
        graph.start()
        run = whole_run(graph.home)
        texts = list(streaming.texts(graph._loaded()))
    our_words, our_seconds, tokens = ours(texts, settings)
    peer_words, peer_seconds = gensims(texts, settings)
    questions = read_analogies(InputFile(Path(datapath("questions-words.txt"))))

    print(f"{tokens:,} tokens, {settings.epochs} epochs, {settings.workers} threads")
    differing = set(our_words.keys) ^ set(peer_words.keys)
    print(f"words in one vocabulary only: {len(differing)} of {len(our_words.keys):,}")
    for name, words, seconds in (
        ("sensegraph", our_words, our_seconds),
        ("gensim", peer_words, peer_seconds),
    ):
        speed, accuracy = tokens * settings.epochs / seconds, analogy(words, questions)["accuracy"]
        print(f"{name:10}  {speed:11,.0f} tokens/s  analogy {accuracy:.3f}")
    print(f"speed: {peer_seconds / our_seconds:.2f} × gensim")
    around, epoch = run["stream_seconds"] + run["write_seconds"], peer_seconds / settings.epochs
    print(
        f"streaming, write-back and indexing: {around:.1f} s, "
        f"{around / epoch:.2f} × a gensim epoch of {epoch:.1f} s"
    )
    print("train mpme:", json.dumps(run))


if __name__ == "__main__":
    main()
