"""Times loading and training on generated data of several sizes.

    python -m benchmarks.scale DATA WORK [--times 1 10] [--train "--epochs 1 --dim 50"]

The data is several copies of DATA's articles and of FB15k-237. Each copy has entities and phrases of its
own, except for the hubs, which all copies share. So a hub's links grow with the data, as in Wikipedia.
Memory is the peak of the command's Python processes together, and separately that of the importer.
"""

import argparse
import gzip
import json
import lzma
import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from xml.sax.saxutils import escape

import psutil

from benchmarks.processes import measured, running, sensegraph_command

HUB_LINKS, HUB_FACTS = 30, 200
MARKUP = re.compile(r"[][{}<>|]")


def generate(data: Path, work: Path, times: int) -> None:
    """Writes a MediaWiki dump and a table of triples, each with `times` copies of the data."""
    with lzma.open(data / "wikipedia/articles.jsonl.xz", "rt", encoding="utf-8") as lines:
        articles = list(map(json.loads, lines))
    inlinks = Counter(target for article in articles for target in article["outlinks"])
    with gzip.open(work / "wikipedia.xml.gz", "wt", 1, encoding="utf-8") as dump:
        dump.write("<mediawiki>\n")
        for copy in range(times):
            for article in articles:
                text, parts, done = MARKUP.sub(" ", article["text"]), [], 0
                for start, end, target in article["anchors"]:
                    mark = "" if inlinks[target] >= HUB_LINKS else f" {copy}"
                    parts.append(f"{text[done:start]}[[{target}{mark}|{text[start:end]}{mark}]]")
                    done = end
                others = sorted(set(article["outlinks"]) - {target for *_, target in article["anchors"]})
                links = (
                    f"[[{each}]]" if inlinks[each] >= HUB_LINKS else f"[[{each} {copy}]]" for each in others
                )
                body = escape("".join([*parts, text[done:], "{{Navigation|", *links, "}}"]))
                title = escape(f"{article['title']} {copy}")
                dump.write(f"<page><title>{title}</title><revision><text>{body}</text></revision></page>\n")
        dump.write("</mediawiki>\n")
    with gzip.open(data / "freebase/fb15k-237/train.txt.gz", "rt", encoding="utf-8") as lines:
        triples = [line.split() for line in lines]
    facts = Counter(tail for _, _, tail in triples)
    with (work / "triples.tsv").open("w", encoding="utf-8") as table:
        for copy in range(times):
            table.writelines(
                f"{head}_{copy}\t{relation}\t{tail}_{0 if facts[tail] >= HUB_FACTS else copy}\n"
                for head, relation, tail in triples
            )


def resident_memory(process: psutil.Process) -> Counter[str]:
    """Returns the resident bytes of a command's Python processes, and those of Neo4j's importer."""
    used: Counter[str] = Counter()
    for each in (process, *process.children()):
        if "@admin.arguments" in each.cmdline():
            used["importer"] += each.memory_info().rss
        elif each.name().startswith("python"):
            used["python"] += each.memory_info().rss
    return used


def measure_and_print(home: Path, *arguments: object) -> float:
    """Runs a sensegraph command and prints its time, its memory and the store's size. Returns its seconds."""
    seconds, peaks, printed = measured(
        *sensegraph_command(home, *arguments), memory=resident_memory, interval=0.5
    )
    sys.stderr.write(printed)
    store = sum(file.stat().st_size for file in (home / "neo4j/data/databases").rglob("*"))
    print(
        f"  {arguments[0]} {arguments[1]}: {seconds:.0f} s, Python {peaks['python'] >> 20} MB, importer "
        f"{peaks['importer'] >> 20} MB, store {store >> 20} MB",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--train", default="--epochs 1 --dim 50", help="the flags for `train`")
    arguments, totals = parser.parse_args(), []
    for times in arguments.times:
        if not (work := arguments.work / f"{times}x").exists():
            work.mkdir(parents=True)
            generate(arguments.data, work, times)
        shutil.rmtree(home := work / "home", ignore_errors=True)
        print(f"{times} ×", flush=True)
        with running(home) as graph:
            totals.append(
                measure_and_print(home, "load", "wikipedia", work / "wikipedia.xml.gz")
                + measure_and_print(home, "load", "triples", work / "triples.tsv")
                + sum(
                    measure_and_print(home, "train", each, *arguments.train.split())
                    for each in ("mpme", "transfer")
                )
            )
            print(
                f"  {totals[-1]:.0f} s, {totals[-1] / totals[0]:.1f} times the first.",
                graph.status().counts,
            )


if __name__ == "__main__":
    main()
