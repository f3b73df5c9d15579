"""Measures what `link` finds in labelled documents, at several scores and in several letter cases.

It also says why a labelled entity is no candidate, and what the links that match no label are.

python -m benchmarks.linking_quality [--home DIR] DOCUMENTS.jsonl
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from pathlib import Path

import sensegraph
from sensegraph.core.records import Document
from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking import MIN_SCORE, service
from sensegraph.linking.linker import Linker
from sensegraph.loaders.documents import read_labelled
from sensegraph.results import Link
from sensegraph.text import phrases

SCORES = 0.05, MIN_SCORE, 0.3, 0.5, 0.7, 0.9
CASES: dict[str, Callable[[str], str]] = {
    "lower case": str.lower,
    "capitals": str.upper,
    "title case": str.title,
}


def recased(text: str, change: Callable[[str], str]) -> str:
    """Returns the text with every word changed, unless that would move an offset."""
    return re.sub(r"\w+", lambda word: new if len(new := change(word[0])) == len(word[0]) else word[0], text)


def linked(linker: Linker, texts: Sequence[str]) -> list[list[Link]]:
    scored = linker.scored(map(Document, texts))
    return [service.links(text, each, 0) for text, each in zip(texts, scored, strict=True)]


def labels(document: Document, ids: Mapping[str, str]) -> set[tuple[str, str | None]]:
    """Returns the distinct pairs of a phrase and its entity's id, which is None if the graph lacks it."""
    pairs = zip(document.spans or (), document.targets, strict=True)
    return {(phrases.key(document.text[start:end]), ids.get(target)) for (start, end), target in pairs}


def report(
    documents: Sequence[Document], ids: Mapping[str, str], found: Sequence[list[Link]], score: float
) -> str:
    """Returns the figures of the distinct phrases, and of the distinct links to entities of the graph."""
    mentions, links = [], []
    for document, its_links in zip(documents, found, strict=True):
        ours = {(phrases.key(each.text), each.id) for each in its_links if each.score >= score}
        theirs = labels(document, ids)
        mentions.append(({phrase for phrase, _ in ours}, {phrase for phrase, _ in theirs}))
        links.append((ours, {pair for pair in theirs if pair[1]}))
    return f"mentions {_figures(mentions)}   links {_figures(links)}"


def _figures(pairs: Sequence[tuple[Set[object], Set[object]]]) -> str:
    both = sum(len(ours & theirs) for ours, theirs in pairs)
    found, marked = (max(sum(map(len, side)), 1) for side in zip(*pairs, strict=True))
    return f"precision {both / found:.3f} recall {both / marked:.3f} F1 {2 * both / (found + marked):.3f}"


def candidates(linker: Linker, documents: Sequence[Document], ids: Mapping[str, str]) -> Counter[str]:
    """Counts the labelled mentions by whether the graph offers their entity."""
    counts = Counter[str]()
    scored = linker.scored(each._replace(candidates=None) for each in documents)
    for document, mentions in zip(documents, scored, strict=True):
        for (mention, _), target in zip(mentions, document.targets, strict=True):
            is_offered = any(each.profile.entity.id == ids.get(target) for each in mention.candidates)
            counts["a candidate" if is_offered else "missed" if target in ids else "not in the graph"] += 1
    return counts


def unlabelled(
    documents: Sequence[Document], ids: Mapping[str, str], found: Sequence[list[Link]]
) -> Counter[str]:
    """Counts the distinct phrases that are linked but not labelled, by how they relate to the labels."""
    counts = Counter[str]()
    for document, its_links in zip(documents, found, strict=True):
        marked, entities = map(set, zip(*labels(document, ids), ("", None), strict=True))
        for phrase, link in {
            phrases.key(each.text): each for each in its_links if each.score >= MIN_SCORE
        }.items():
            if phrase in marked:
                continue
            if link.id in entities or link.title == document.title:
                counts["the title's or another label's entity"] += 1
            elif any(start < link.end and link.start < end for start, end in document.spans or ()):
                counts["overlaps a label"] += 1
            else:
                counts["other"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("documents", type=Path)
    arguments = parser.parse_args()
    documents = read_labelled([arguments.documents])
    with sensegraph.connect(arguments.home) as graph:
        linker = graph._ready_linker()
        ids = AliasTable(linker.database).ids(target for each in documents for target in each.targets)
        found = linked(linker, [each.text for each in documents])
        for score in SCORES:
            print(f"--min-score {score:<4}  {report(documents, ids, found, score)}")
        for name, change in CASES.items():
            changed = linked(linker, [recased(each.text, change) for each in documents])
            print(f"{name:<16}  {report(documents, ids, changed, MIN_SCORE)}")
        for name, counts in (
            ("labelled entities", candidates(linker, documents, ids)),
            ("unlabelled links", unlabelled(documents, ids, found)),
        ):
            shares = (f"{kind} {count / counts.total():.3f}" for kind, count in counts.most_common())
            print(f"{counts.total():,} {name}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
