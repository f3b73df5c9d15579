"""Times a warm `link` against reading the documents' word vectors, and on texts of growing length.

python -m benchmarks.linking [--home DIR] DOCUMENTS.jsonl
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import sensegraph
from benchmarks.processes import Stopwatch
from sensegraph.loaders.documents import read_documents
from sensegraph.loaders.files import InputFile
from sensegraph.text import tokenizer

BARE = "UNWIND $words AS text MATCH (word:Word {text: text}) RETURN collect(word.embedding) AS vectors"


def seconds(job: Callable[[], object]) -> float:
    """Runs the job twice, and returns the time of the second, warm run."""
    job()
    with Stopwatch() as watch:
        job()
    return watch.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("documents", type=Path)
    arguments = parser.parse_args()
    texts = [document.text for _, document in read_documents(InputFile(arguments.documents))]
    with sensegraph.connect(arguments.home) as graph:
        whole = seconds(lambda: list(graph.link(file=arguments.documents)))
        single = seconds(lambda: list(map(graph.link, texts)))
        bare = seconds(lambda: [graph.query(BARE, words=list(set(tokenizer.words(text)))) for text in texts])
        print(f"{len(texts)} documents: {whole:.1f} s as a file, {single:.1f} s one by one")
        print(f"one by one is {single / bare:.1f} × the {bare:.1f} s of reading their word vectors")
        for count in (2, len(texts) // 10):
            short = "\n\n".join(texts[:count])
            for name, long in (
                ("other", "\n\n".join(texts[: 10 * count])),
                ("repeated", "\n\n".join([short] * 10)),
            ):
                ratio = seconds(lambda text=long: graph.link(text)) / seconds(
                    lambda text=short: graph.link(text)
                )
                print(
                    f"{len(long) / len(short):.1f} × {len(short):,} characters, {name}: {ratio:.1f} × as long"
                )


if __name__ == "__main__":
    main()
