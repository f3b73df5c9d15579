"""Reads the files of wordings, and makes the graphs that they are asked of.

A wording has X for the known entity. A relation with ^ before it is asked backwards.
"""

import csv
import gzip
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import sensegraph
from sensegraph.captions import BACKWARD
from sensegraph.core.records import Triple

X = re.compile(r"\bX\b")
COMMONEST, SOURCE = 40, "wordings"
_SYLLABLES = "ba ko mi zu ren tal vor ix lum dra pek sho".split()

Answers = dict[str, dict[str, set[str]]]
"""For each directed relation, the answers of each entity that has it."""


class Asked(NamedTuple):
    relation: str
    wording: str


class OwnGraph(NamedTuple):
    """Random facts in a user's schema, between entities whose names say nothing of their kind."""

    facts: list[Triple]
    asked: list[Asked]


def rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def wordings(data: Path, name: str) -> list[Asked]:
    return list(map(Asked._make, rows(data / "wordings" / f"{name}.tsv")))


def freebase(data: Path) -> list[Triple]:
    with gzip.open(data / "freebase/fb15k-237/train.txt.gz", "rt") as file:
        return [Triple(*line.split()) for line in file]


def commonest(facts: Iterable[Triple]) -> set[str]:
    names = [name for name, _ in Counter(each.relation for each in facts).most_common(COMMONEST)]
    return {*names, *(BACKWARD + name for name in names)}


def answers(facts: Iterable[Triple]) -> Answers:
    found: Answers = defaultdict(lambda: defaultdict(set))
    for head, relation, tail in facts:
        if head != tail:
            found[relation][head].add(tail)
            found[BACKWARD + relation][tail].add(head)
    return found


def own_graphs(data: Path, split: str) -> list[OwnGraph]:
    domains = defaultdict(list)
    for domain, *row in rows(data / "wordings" / f"{split}-own.tsv"):
        domains[domain].append(row)
    return [_own_graph(lines, random.Random(domain)) for domain, lines in domains.items()]


def _own_graph(lines: list[list[str]], rng: random.Random) -> OwnGraph:
    schema = sorted({tuple(line[:3]) for line in lines})
    names = [f"{a}{b}{c}".title() for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES]
    rng.shuffle(names)
    heads, kinds = {head for head, _, _ in schema}, sorted({kind for each in schema for kind in each[::2]})
    entities = {kind: [names.pop() for _ in range(40 if kind in heads else 10)] for kind in kinds}
    facts = [
        Triple(entity, relation, rng.choice([each for each in entities[tail] if each != entity]))
        for head, relation, tail in schema
        for entity in entities[head]
        if rng.random() < 0.85
    ]
    return OwnGraph(
        facts, [Asked(BACKWARD * (side == "head") + name, text) for _, name, _, side, text in lines]
    )


def build(graph: sensegraph.Graph, facts: list[Triple], data: Path | None = None, **settings: str) -> None:
    """Replaces the graph by these facts, and trains it. With `data`, it loads FB15k-237's names too."""
    if 0 < graph.status().counts.get("facts", 0) < 10_000 and not data:
        graph.remove("source", SOURCE)  # For a small graph, this is quicker than a new server.
    else:
        graph.reset()
    graph.load("triples", list(map(tuple, facts)), source=SOURCE)
    if data:
        graph.load("names", data / "freebase/fb15k-237/names.tsv")
        graph.load("titles", data / "freebase/fb15k-237/wikipedia-titles.tsv")
    graph.train("transfer", workers=1, **settings)  # type: ignore[arg-type]
