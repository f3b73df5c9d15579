"""Sentences. A pair of entities has one edge for each wording, which lists its claims as a fact does."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sensegraph.core.batching import batches
from sensegraph.core.records import Sentence
from sensegraph.core.spill import disk_set
from sensegraph.graph.database import Database
from sensegraph.graph.writing import edges
from sensegraph.graph.writing.transaction import Edit, editing

BATCH_SIZE = 5000
StringFeatures = tuple[str, str, list[float] | None, set[str]]
"""Text, pattern, vector and claims."""


def write(edit: Edit, sentences: Iterable[Sentence], source: str) -> int:
    """Returns how many of the sentences are new to this source."""
    claims = defaultdict(set)
    for sentence in sentences:
        claims[sentence.text, sentence.pattern].add(claim(sentence, source))
    return _add(edit, [(*wording, None, group) for wording, group in claims.items()])


def withdraw(edit: Edit, rows: list[tuple[str, ...]]) -> None:
    """Each row is a text, a pattern and a claim."""
    edit.doubtful.update(edit.transaction.value("load/retract_sentences", rows=rows))


def rehang(edit: Edit, nodes: list[str]) -> None:
    """Moves the sentences of these entities to wherever their keys now belong."""
    taken = edit.transaction.rows("load/delete_sentences", nodes=nodes)
    _add(edit, [(text, pattern, vector, set().union(*claims)) for text, pattern, vector, claims in taken])


def replace_mined(database: Database, sentences: Iterable[Sentence], source: str) -> tuple[int, int]:
    """Makes these the graph's mined sentences. Returns how many were added, and how many removed."""
    added = 0
    with disk_set() as kept, disk_set() as outdated:
        for batch in batches(sentences, BATCH_SIZE):
            kept.update((each.text, each.pattern, claim(each, source)) for each in batch)
            with editing(database) as edit:
                added += write(edit, batch, source)
        outdated.update(
            row for row in map(tuple, database.stream("stream/mined_sentences")) if row not in kept
        )
        for rows in batches(outdated, BATCH_SIZE):
            with editing(database) as edit:
                withdraw(edit, rows)
        return added, len(outdated)


def claim(sentence: Sentence, source: str) -> str:
    said = edges.claim(source, sentence.subject, sentence.object)
    return f"{said}\t{sentence.article}" if sentence.article else said


def _add(edit: Edit, wordings: list[StringFeatures]) -> int:
    if not wordings:
        return 0
    nodes = edit.nodes(key for *_, claims in wordings for key in edges.keys_in(claims))
    rows: list[dict[str, Any]] = [
        {"text": text, "pattern": pattern, "embedding": vector, "edges": edges.by_pair(claims, nodes)}
        for text, pattern, vector, claims in wordings
    ]
    added: int = edit.transaction.value("load/add_sentences", wordings=rows)
    return added
