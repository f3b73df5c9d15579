"""Writes and retracts sentences.

A pair of entities has one `SENTENCE` edge for each text and pattern. It lists its claims as a fact does (see
`edges.py`).
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

from sensegraph.core.batching import batches
from sensegraph.core.records import Sentence
from sensegraph.core.spill import disk_set
from sensegraph.graph.database import Database
from sensegraph.graph.writing import edges
from sensegraph.graph.writing.transaction import WriteTransaction, in_transaction

BATCH_SIZE = 5000
SentenceGroup = tuple[str, str, list[float] | None, set[str]]
"""A text and a pattern, with their vector if there is one, and the claims of all their edges."""


def write(tx: WriteTransaction, sentences: Iterable[Sentence], source: str) -> int:
    """Writes the sentences, and returns how many of them are new to this source."""
    claims = defaultdict(set)
    for sentence in sentences:
        claims[sentence.text, sentence.pattern].add(claim(sentence, source))
    return _add(tx, [(*text_and_pattern, None, group) for text_and_pattern, group in claims.items()])


def retract(tx: WriteTransaction, rows: list[tuple[str, ...]]) -> None:
    """Removes claims from their sentences. Each row is (text, pattern, claim)."""
    tx.maybe_orphaned.update(tx.statements.value("load/retract_sentences", rows=rows))
    tx.counted(Sentence, len(rows))


def reattach(tx: WriteTransaction, nodes: list[str]) -> None:
    """Moves the sentences of these entities to the nodes that their keys now belong to."""
    deleted = tx.statements.rows("load/delete_sentences", nodes=nodes)
    _add(tx, [(text, pattern, vector, set().union(*claims)) for text, pattern, vector, claims in deleted])


def replace_mined(database: Database, sentences: Iterable[Sentence], source: str) -> tuple[int, int]:
    """Replaces all mined sentences by these. Returns how many were added, and how many removed."""
    added = 0
    with disk_set() as kept, disk_set() as outdated:
        for batch in batches(sentences, BATCH_SIZE):
            kept.update((each.text, each.pattern, claim(each, source)) for each in batch)
            added += in_transaction(database, partial(_write_mined, batch, source))
        outdated.update(
            row for row in map(tuple, database.stream("stream/mined_sentences")) if row not in kept
        )
        for rows in batches(outdated, BATCH_SIZE):
            in_transaction(database, partial(retract, rows=rows))
        return added, len(outdated)


def claim(sentence: Sentence, source: str) -> str:
    """Returns a sentence's claim. A mined one has its article's title, and a distant one then "distant"."""
    fields = edges.claim(source, sentence.subject, sentence.object)
    mined = f"\t{sentence.article}" if sentence.article else ""
    return fields + mined + "\tdistant" * sentence.distant


def _write_mined(sentences: list[Sentence], source: str, tx: WriteTransaction) -> int:
    return tx.counted(Sentence, write(tx, sentences, source))


def _add(tx: WriteTransaction, groups: list[SentenceGroup]) -> int:
    if not groups:
        return 0
    nodes = tx.locate_or_create(key for *_, claims in groups for key in edges.keys_in(claims))
    rows: list[dict[str, Any]] = [
        {"text": text, "pattern": pattern, "embedding": vector, "edges": edges.by_pair(claims, nodes)}
        for text, pattern, vector, claims in groups
    ]
    added: int = tx.statements.value("load/add_sentences", groups=rows)
    return added
