"""Writes a batch of records in one transaction, so that a killed load leaves only whole batches."""

from collections import defaultdict
from collections.abc import Container, Sequence

from sensegraph.core import keys
from sensegraph.core.records import Alias, Article, Label, Link, Page, Record, Sentence, Triple
from sensegraph.graph.database import Database
from sensegraph.graph.writing import aliases_and_labels, edges, identifiers, pages, sentences
from sensegraph.graph.writing.transaction import WriteTransaction, in_transaction

BATCH_WEIGHT = 20_000
"""The total `weight` of the records in a batch."""


def weight(record: Record) -> int:
    """Estimates how many edges a record writes. A record that can merge entities may move many."""
    if isinstance(record, Article):
        return 1 + len(record.outlinks) + len(record.text) // 1000
    return 1 if isinstance(record, Link | Triple | Label) else 10


def write_batch(
    database: Database,
    records: Sequence[Record],
    source: str,
    overwrite: Container[str] = (),
    merged: set[str] | None = None,
) -> int:
    """Writes the records, and returns how many changed the graph.

    `pages.write` explains `overwrite`. The transaction's `merged` identifiers are added to `merged`.
    """
    links = set()
    facts = defaultdict(set)
    for record in records:
        if isinstance(record, Link):
            links.add(edges.claim(source, keys.of_title(record.title), keys.of_title(record.target)))
        elif isinstance(record, Triple):
            facts[record.relation].add(edges.claim(source, record.head, record.tail))
    incoming = [record for record in records if isinstance(record, Page)]
    descriptions = [record for record in records if isinstance(record, identifiers.Description)]
    aliases = [record for record in records if isinstance(record, Alias)]
    labels = [record for record in records if isinstance(record, Label)]
    texts = [record for record in records if isinstance(record, Sentence)]

    def write(tx: WriteTransaction) -> int:
        added = (
            tx.counted(Article, pages.write(tx, incoming, source, overwrite))
            + identifiers.write(tx, descriptions, source)
            + aliases_and_labels.add_aliases(tx, aliases, source)
            + aliases_and_labels.add_labels(tx, labels, source)
            + tx.counted(Link, edges.add_links(tx, links))
            + tx.counted(Triple, edges.add_facts(tx, facts))
            + tx.counted(Sentence, sentences.write(tx, texts, source))
        )
        if merged is not None:
            merged.update(tx.merged)
        return added

    return in_transaction(database, write)
