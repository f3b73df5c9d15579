"""Names and titles of identifiers. Each source has one say, and the source whose name sorts last wins."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sensegraph import keys
from sensegraph.graph.writing.edit import Edit
from sensegraph.graph.writing.identity import repoint
from sensegraph.records import Name, Title

Said = dict[str, dict[str, str | None]]
"""By identifier, and then "names" or "titles". None takes back what was said."""


def write(edit: Edit, records: Sequence[Name | Title], source: str) -> int:
    """Returns how many records changed the graph."""
    said: Said = defaultdict(dict)
    for record in records:
        said[record.identifier]["names" if isinstance(record, Name) else "titles"] = record[1]
    return _revise(edit, said, source) if said else 0


def withdraw(edit: Edit, values: list[str], listed: str, source: str) -> None:
    """`listed` is "names" or "titles"."""
    edit.doubtful.update(edit.locate(values).values())
    _revise(edit, {value: {listed: None} for value in values}, source)


def _revise(edit: Edit, said: Said, source: str) -> int:
    stored = {row["value"]: row for row in edit.transaction.rows("load/read_identifiers", values=list(said))}
    added, rows = 0, []
    for value, news in said.items():
        row: dict[str, Any] = {"value": value}
        added_before = added
        for listed, winner in (("names", "name"), ("titles", "title")):
            claims = dict(claim.split("\t") for claim in (value in stored and stored[value][listed]) or ())
            if listed in news and claims.get(source) != news[listed]:
                claims = {by: claim for by, claim in (claims | {source: news[listed]}).items() if claim}
                added += 1
            if claims:
                row[listed] = ["\t".join(claim) for claim in sorted(claims.items())]
                row[winner] = claims[max(claims)]
        if added > added_before:
            rows.append(row)
    edit.transaction.rows("load/write_identifiers", identifiers=rows)
    repoint(edit, {row["value"]: keys.of_title(row["title"]) if "title" in row else None for row in rows})
    return added
