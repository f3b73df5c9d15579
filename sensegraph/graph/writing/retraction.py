"""Removes a source's records from the graph. As in a load, each batch is one transaction."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.records import (
    Alias,
    Article,
    Label,
    Link,
    Mediator,
    Name,
    Record,
    Redirect,
    Sentence,
    Title,
    Triple,
)
from sensegraph.graph.database import Database
from sensegraph.graph.writing import aliases_and_labels, edges, identifiers, pages, sentences
from sensegraph.graph.writing.transaction import WriteTransaction, in_transaction

RecordKey = tuple[str, ...]
"""Identifies a record among those of its type and source. A page or a name needs only its title or id."""
RecordType = type[Record]

IN_A_BATCH: dict[RecordType, int] = {
    Sentence: 5000,
    Link: 20_000,
    Triple: 20_000,
    Article: 200,
    Label: 20_000,
    Alias: 2000,
    Name: 2000,
    Title: 2000,
    Mediator: 2000,
    Redirect: 2000,
}
"""The batch size for each type of record, in the order in which the types should be retracted.

Edges come first, because retracting titles and redirects has to move whatever edges are left.
"""


def record_key(record: Record, source: str) -> RecordKey:
    """Returns a record's key, in the form that `keys_from_source` yields."""
    if isinstance(record, Link):
        return (edges.claim(source, keys.of_title(record.title), keys.of_title(record.target)),)
    if isinstance(record, Triple):
        return edges.claim(source, record.head, record.tail), record.relation
    if isinstance(record, Sentence):
        return record.text, record.pattern, sentences.claim(record, source)
    return tuple(record) if isinstance(record, Alias | Label) else (record[0],)


def keys_from_source(database: Database, type: RecordType, source: str) -> Iterator[RecordKey]:
    """Yields the keys of a source's stored records of one type. A page may come twice."""
    return map(tuple, database.stream(f"provenance/{type.__name__.lower()}", source=source))


def sources(database: Database, types: Iterable[RecordType] = IN_A_BATCH) -> list[str]:
    """Returns the sorted names of the sources that have records of these types in the graph."""
    names = {type.__name__ for type in types}
    return sorted({source for source, name in database.stream("provenance/sources") if name in names} - {""})


def retract(database: Database, type: RecordType, source: str, records: Iterable[RecordKey]) -> None:
    """Removes the records with these keys, which are of one type and from one source."""
    for batch in batches(records, IN_A_BATCH[type]):
        in_transaction(database, partial(_retract, type, source, batch))


def remove_pages(database: Database, titles: Iterable[str], source: str | None) -> Iterator[tuple[str, bool]]:
    """Removes one source's pages, or all sources' if it is None. Yields (title, whether it was there)."""
    for batch in batches(titles, IN_A_BATCH[Article]):
        found = in_transaction(database, partial(_retract_pages, source, batch))
        yield from ((title, title in found) for title in batch)


def remove_facts(
    database: Database, triples: Iterable[Triple], source: str | None
) -> Iterator[tuple[Triple, bool]]:
    """Removes facts as `remove_pages` does pages. A fact is found by any of its entities' keys."""
    for batch in batches(triples, IN_A_BATCH[Triple]):
        yield from zip(batch, in_transaction(database, partial(_retract_facts, source, batch)), strict=True)


def prune_relations(database: Database) -> None:
    database.write("provenance/prune_relations")


def prune_mined(database: Database) -> None:
    """Removes the mined sentences that their article no longer holds."""
    retract(database, Sentence, "", map(tuple, database.rows("provenance/outdated_sentences")))


def _retract(type: RecordType, source: str, batch: list[RecordKey], tx: WriteTransaction) -> None:
    firsts = [record[0] for record in batch]
    if type in (Article, Redirect):
        pages.retract(tx, firsts, source)
    elif type in identifiers.FIELDS:
        identifiers.retract(tx, firsts, identifiers.FIELDS[type], source)
    elif issubclass(type, Alias | Label):
        aliases_and_labels.retract(tx, type, batch, source)
    elif type is Sentence:
        sentences.retract(tx, batch)
    else:
        edges.retract(tx, [(each[0], each[1] if type is Triple else "") for each in batch])
    tx.counted(type, len(batch))


def _retract_pages(source: str | None, titles: list[str], tx: WriteTransaction) -> set[str]:
    """Returns the titles that had a page."""
    found = pages.retract(tx, titles, source)
    tx.counted(Article, len(found))
    return found


def _retract_facts(source: str | None, triples: list[Triple], tx: WriteTransaction) -> list[bool]:
    """Returns for each triple whether it was there."""
    claims = [
        [(claim, triple.relation) for claim in found if source in (None, claim.partition("\t")[0])]
        for triple, found in zip(triples, _claims(tx, triples), strict=True)
    ]
    edges.retract(tx, [each for found in claims for each in found])
    tx.counted(Triple, sum(map(len, claims)))
    return list(map(bool, claims))


def _claims(tx: WriteTransaction, triples: Sequence[Triple]) -> list[list[str]]:
    """Returns the stored claims of each triple."""
    nodes = tx.locate(key for head, _, tail in triples for key in (head, tail))
    rows = [
        [nodes.get(head), relation, nodes.get(tail), edges.claim("", head, tail)]
        for head, relation, tail in triples
    ]
    return [row["claims"] for row in tx.statements.rows("load/read_facts", facts=rows)]
