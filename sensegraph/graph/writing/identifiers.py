"""Writes and retracts the names, titles and kinds of identifiers.

Each source gives at most one value for each. If sources disagree, the one whose name sorts last wins.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sensegraph.core import keys
from sensegraph.core.entity_kinds import MEDIATOR
from sensegraph.core.records import Mediator, Name, Title
from sensegraph.graph.writing.entity_resolution import repoint
from sensegraph.graph.writing.transaction import WriteTransaction

Description = Name | Title | Mediator
FIELDS: dict[type, str] = {Name: "name", Title: "title", Mediator: "kind"}
"""The property that holds each type of record's value. Its plural, such as `names`, lists every source's."""
Updates = dict[str, dict[str, str | None]]
"""New values, by identifier and then by field. None retracts a value."""


def value_of(record: Description) -> str:
    return MEDIATOR if isinstance(record, Mediator) else record[1]


def write(tx: WriteTransaction, records: Sequence[Description], source: str) -> int:
    """Writes the records, and returns how many of them changed the graph."""
    updates: Updates = defaultdict(dict)
    for record in records:
        updates[record.identifier][FIELDS[type(record)]] = value_of(record)
    return _apply(tx, updates, source) if updates else 0


def retract(tx: WriteTransaction, values: list[str], field: str, source: str) -> None:
    """Removes what one source gave for one field of these identifiers."""
    tx.maybe_orphaned.update(tx.locate(values).values())
    _apply(tx, {value: {field: None} for value in values}, source)


def _apply(tx: WriteTransaction, updates: Updates, source: str) -> int:
    """Stores one source's updates, merges or splits entities to match, and counts the changed values."""
    stored = {row["value"]: row for row in tx.statements.rows("load/read_identifiers", values=list(updates))}
    added, rows = 0, []
    for value, fields in updates.items():
        row: dict[str, Any] = {"value": value}
        added_before = added
        for field in FIELDS.values():
            listed = f"{field}s"
            claims = dict(claim.split("\t") for claim in (value in stored and stored[value][listed]) or ())
            if field in fields and claims.get(source) != fields[field]:
                claims = {by: claim for by, claim in (claims | {source: fields[field]}).items() if claim}
                added += 1
            if claims:
                row[listed] = ["\t".join(claim) for claim in sorted(claims.items())]
                row[field] = claims[max(claims)]
        if added > added_before:
            rows.append(row)
    tx.statements.rows("load/write_identifiers", identifiers=rows)
    repoint(tx, {row["value"]: keys.of_title(row["title"]) if "title" in row else None for row in rows})
    return added
