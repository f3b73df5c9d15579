"""Streams the graph to the trainers. Each call reads it afresh."""

from collections.abc import Iterator
from typing import Any

from sensegraph import keys
from sensegraph.graph.database import Database
from sensegraph.progress import progress
from sensegraph.records import Facts, Outlinks, Text


def counts(database: Database) -> dict[str, int]:
    return dict(database.rows("counts")[0])


def texts(database: Database) -> Iterator[Text]:
    aliases = {row["title"]: row["id"] for row in database.stream("stream/aliases")}
    with progress("read articles", counts(database)["articles"]) as advance:
        for *article, titles in database.stream("stream/texts"):
            targets = [aliases.get(title) or keys.of_title(title) for title in titles]
            yield Text._make([*article, targets])
            advance(1)


def outlinks(database: Database) -> Iterator[Outlinks]:
    return map(Outlinks._make, _edges(database, "outlinks", "links"))


def facts(database: Database) -> Iterator[Facts]:
    return map(Facts._make, _edges(database, "facts", "facts"))


def _edges(database: Database, query: str, counted: str) -> Iterator[tuple[Any, ...]]:
    with progress(f"read {counted}", counts(database)[counted]) as advance:
        for row in database.stream(f"stream/{query}"):
            yield row
            advance(len(row[1]))
