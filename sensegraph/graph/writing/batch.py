"""Writes a batch of records in one transaction, so that a killed load leaves only whole batches."""

from collections import defaultdict
from collections.abc import Container, Sequence

from sensegraph.core import keys
from sensegraph.core.records import Article, Link, Page, Record, Sentence, Triple
from sensegraph.graph.database import Database
from sensegraph.graph.writing import edges, identifiers, pages, sentences
from sensegraph.graph.writing.transaction import write_transaction

BATCH_WEIGHT = 20_000
"""The total `weight` of the records in a batch."""


def weight(record: Record) -> int:
    """Estimates how many edges a record writes. A record that can merge entities may move many."""
    if isinstance(record, Article):
        return 1 + len(record.outlinks) + len(record.text) // 1000
    return 1 if isinstance(record, Link | Triple) else 10


def write_batch(
    database: Database, records: Sequence[Record], source: str, overwrite: Container[str] = ()
) -> int:
    """Writes the records, and returns how many changed the graph. `pages.write` explains `overwrite`."""
    links = set()
    facts = defaultdict(set)
    for record in records:
        if isinstance(record, Link):
            links.add(edges.claim(source, keys.of_title(record.title), keys.of_title(record.target)))
        elif isinstance(record, Triple):
            facts[record.relation].add(edges.claim(source, record.head, record.tail))
    with write_transaction(database) as tx:
        return (
            pages.write(tx, [record for record in records if isinstance(record, Page)], source, overwrite)
            + identifiers.write(
                tx, [record for record in records if isinstance(record, identifiers.Description)], source
            )
            + edges.add_links(tx, links)
            + edges.add_facts(tx, facts)
            + sentences.write(tx, [record for record in records if isinstance(record, Sentence)], source)
        )
