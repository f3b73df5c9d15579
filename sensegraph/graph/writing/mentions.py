"""Keeps mentions and their senses up to date with the anchors of the articles."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sensegraph.core import keys
from sensegraph.graph.writing.transaction import WriteTransaction
from sensegraph.text import phrases

AnchorCounts = Counter[tuple[str, str]]
"""The number of anchors for each (mention, target title as written)."""


def anchor_pairs(text: str, anchors: Iterable[tuple[int, int, str]], language: str) -> list[tuple[str, str]]:
    """Returns (mention, target) for a text's anchors, but not those whose mention is empty or too long.

    `language` is the article's `mentionLanguage`.
    """
    return [
        (mention, target)
        for start, end, target in anchors
        if 0 < len(mention := phrases.stored_mention(text[start:end], language)) <= keys.MAX_LENGTH
    ]


def count_anchors(text: str, anchors: Iterable[tuple[int, int, str]], language: str) -> AnchorCounts:
    return Counter(anchor_pairs(text, anchors, language))


def recount(tx: WriteTransaction, changes: AnchorCounts, also: Iterable[str] = ()) -> None:
    """Adds `changes` to the stored counts, and rewrites those mentions and the ones in `also`."""
    texts = {text for text, _ in changes}.union(also)
    if not texts:
        return
    counts, stored, before = changes.copy(), set(), set()
    for text, targets, numbers, node in tx.statements.rows("load/read_senses", texts=list(texts)):
        counts.update({(text, target): number for target, number in zip(targets, numbers, strict=True)})
        stored.add(text)
        before.add(node)
    counts = +counts
    nodes = tx.locate_or_create(keys.of_target(target) for _, target in counts)
    after = set(nodes.values())
    tx.maybe_orphaned |= before - after
    senses = dict(tx.statements.value("load/ensure_senses", nodes=list(after)))

    uses: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for (text, target), number in sorted(counts.items()):
        uses[text][senses[nodes[keys.of_target(target)]]][target] = number
    mentions = []
    for text, by_sense in uses.items():
        rows = [(sense, sum(by.values()), list(by), list(by.values())) for sense, by in by_sense.items()]
        mentions.append((text, sum(row[1] for row in rows), rows))
    tx.statements.rows("load/clear_mentions", texts=list(stored), unused=list(stored - uses.keys()))
    tx.statements.rows("load/write_mentions", mentions=mentions, lean=tx.is_lean)


def reattach(tx: WriteTransaction, nodes: list[str]) -> None:
    """Moves the anchor counts of these entities to the nodes that their targets now belong to."""
    recount(tx, Counter(), also=tx.statements.value("load/mentions_of", nodes=nodes))
