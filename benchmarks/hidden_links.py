"""Builds a graph of the public data from which a tenth of the links is hidden, and trains it.

    python -m benchmarks.hidden_links DATA --home DIR [--links FILE | --facts-only | --articles]

A hidden link is gone in both directions, and so are its anchors, whose words stay as plain text. With
--links, the graph holds that table of links alone. With --facts-only, it holds FB15k-237 alone, and the
validation and test triples stand for the hidden links. With --articles, a tenth of the articles is
hidden instead, each whole. The pairs are written to hidden.json in the home.
"""

import argparse
import json
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sensegraph
from sensegraph.core import keys
from sensegraph.graph import lookup
from sensegraph.loaders import dispatch
from sensegraph.loaders.files import InputFile

ONE_IN = 10
Pair = tuple[str, str]


def is_hidden(a: str, b: str) -> bool:
    return a != b and zlib.crc32("\t".join(sorted((a, b))).encode()) % ONE_IN == 0


def is_for_fitting(id: str) -> bool:
    """Divides the entities into a half on which choices are made, and a half on which figures are taken."""
    return zlib.adler32(id.encode()) % 2 == 0


def hidden_links(graph: sensegraph.Graph) -> dict[str, set[str]]:
    """Returns, for each entity's id, the ids of the entities to which a hidden link joins it."""
    pairs = json.loads((graph.home / "hidden.json").read_text())
    ids = lookup.unambiguous(graph._loaded(), (key for pair in pairs for key in pair))
    found: dict[str, set[str]] = {}
    for a, b in ((ids[a], ids[b]) for a, b in pairs if a in ids and b in ids):
        found.setdefault(a, set()).add(b)
        found.setdefault(b, set()).add(a)
    return found


def articles(path: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def is_hidden_article(title: str) -> bool:
    return is_hidden(title, "")


def _with_links_hidden(folder: Path, hidden: list[Pair]) -> Iterator[dict[str, Any]]:
    redirects = dict(line.split("\t") for line in (folder / "redirects.tsv").read_text().splitlines())
    for article in articles(folder / "articles.jsonl.xz"):
        title, anchors = article["title"], article["anchors"]
        targets = {*article["outlinks"], *(anchor[2] for anchor in anchors)}
        gone = {each for each in targets if is_hidden(title, redirects.get(each, each))}
        hidden += [(keys.of_title(title), keys.of_title(each)) for each in sorted(gone)]
        outlinks = [each for each in article["outlinks"] if each not in gone]
        yield article | {"anchors": [each for each in anchors if each[2] not in gone], "outlinks": outlinks}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", required=True, type=Path)
    parser.add_argument("--links", type=Path)
    parser.add_argument("--facts-only", action="store_true")
    parser.add_argument("--articles", action="store_true")
    parser.add_argument("--min-links", type=int)
    arguments = parser.parse_args()
    freebase, wikipedia = arguments.data / "freebase/fb15k-237", arguments.data / "wikipedia"
    facts = {"names": freebase / "names.tsv", "titles": freebase / "wikipedia-titles.tsv"}
    hidden: list[Pair] = []
    with sensegraph.connect(arguments.home) as graph:
        if arguments.links:
            links = [(each[0], each[1]) for each in dispatch.read("links", InputFile(arguments.links))]
            hidden += [(keys.of_title(a), keys.of_title(b)) for a, b in links if is_hidden(a, b)]
            graph.load("links", [pair for pair in links if not is_hidden(*pair)])
        elif arguments.facts_only:
            for split in ("valid", "test"):
                triples = dispatch.read("triples", InputFile(freebase / f"{split}.txt.gz"))
                hidden += [(each[0], each[2]) for each in triples]
            graph.load("triples", freebase / "train.txt.gz", **facts)
        else:
            whole = (
                a for a in articles(wikipedia / "articles.jsonl.xz") if not is_hidden_article(a["title"])
            )
            kept = whole if arguments.articles else _with_links_hidden(wikipedia, hidden)
            facts["triples"] = freebase / "train.txt.gz"
            graph.load("wikipedia", kept, redirects=wikipedia / "redirects.tsv", importer=True, **facts)
        (graph.home / "hidden.json").write_text(json.dumps(hidden))
        settings = {"min_links": arguments.min_links} if arguments.min_links else {}
        graph.train(**settings, **({} if arguments.facts_only else {"linker": False}))
    print(f"{len(hidden):,} links are hidden")


if __name__ == "__main__":
    main()
