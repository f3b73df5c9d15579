"""Load and train on generated data of several sizes.

    python benchmarks/scale.py DATA WORK [--times 1 10] [--train "--epochs 1 --dim 50"]

The data is so many copies of DATA's articles and of FB15k-237. Each copy has entities and phrases of its
own, but for the hubs, which all copies share: so a hub's links grow with the data, as they do in Wikipedia.
Memory is the peak of the command's Python processes together, and apart from that the importer's.
"""

import argparse
import gzip
import json
import lzma
import re
import shutil
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

import psutil

import sensegraph

HUB_LINKS, HUB_FACTS = 30, 200
MARKUP = re.compile(r"[][{}<>|]")


def generate(data: Path, work: Path, times: int) -> None:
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


def measured(home: Path, *arguments: object) -> float:
    started, peaks = time.monotonic(), Counter()
    command = [sys.executable, "-m", "sensegraph", *map(str, arguments), "--home", str(home)]
    with psutil.Popen(command, stdout=sys.stderr) as process:
        while process.poll() is None:
            now = Counter()
            with suppress(psutil.Error):
                for each in (process, *process.children()):
                    is_importer = "@admin.arguments" in each.cmdline()
                    now["importer" if is_importer else each.name()[:4]] += each.memory_info().rss >> 20
            peaks |= now
            time.sleep(0.5)
    if process.returncode:
        sys.exit(f"{command} failed")
    seconds, disk = time.monotonic() - started, (home / "neo4j/data/databases").rglob("*")
    print(
        f"  {arguments[0]} {arguments[1]}: {seconds:.0f} s, Python {peaks['pyth']} MB, importer "
        f"{peaks['importer']} MB, store {sum(file.stat().st_size for file in disk) >> 20} MB",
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
        with sensegraph.Graph(home) as graph:
            try:
                totals.append(
                    measured(home, "load", "wikipedia", work / "wikipedia.xml.gz")
                    + measured(home, "load", "triples", work / "triples.tsv")
                    + sum(
                        measured(home, "train", each, *arguments.train.split())
                        for each in ("mpme", "transfer")
                    )
                )
                print(
                    f"  {totals[-1]:.0f} s, {totals[-1] / totals[0]:.1f} times the first.",
                    graph.status().counts,
                )
            finally:
                graph.stop()


if __name__ == "__main__":
    main()
