"""A batch of records is one transaction: a load that is killed leaves whole batches, and nothing else."""

from collections import defaultdict
from collections.abc import Container, Sequence

from sensegraph.core import keys
from sensegraph.core.records import Article, Link, Page, Record, Sentence, Triple
from sensegraph.graph.database import Database
from sensegraph.graph.writing import edges, identifiers, pages, sentences
from sensegraph.graph.writing.transaction import write_transaction

BATCH_WEIGHT = 20_000


def weight(record: Record) -> int:
    """Roughly, the edges that a record writes. One that can merge entities moves many."""
    if isinstance(record, Article):
        return 1 + len(record.outlinks) + len(record.text) // 1000
    return 1 if isinstance(record, Link | Triple) else 10


def write_batch(
    database: Database, records: Sequence[Record], source: str, overwrite: Container[str] = ()
) -> int:
    """Returns how many of the records changed the graph. `overruling` is as in `pages.write`."""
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
