"""What a model has to train on, as fingerprints. Two of them tell what is new, however it got there."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sensegraph.core import fingerprints
from sensegraph.core.batching import batches
from sensegraph.core.records import Facts, Outlinks
from sensegraph.core.vectors import Array, State
from sensegraph.graph import streaming
from sensegraph.graph.database import Database

EDGES_AT_ONCE = 200_000


@dataclass(frozen=True)
class DataSnapshot:
    seen: dict[str, Array]
    """By kind, sorted. An article is in `titles`, and its present version in `articles`."""
    articles: list[str] = field(default_factory=list)
    """The entity of each of `seen["articles"]`."""

    @classmethod
    def of(cls, database: Database, model: str) -> "DataSnapshot":
        if model == "transfer":
            sentences = np.sort(fingerprints.of_sentences(streaming.sentences(database)))
            return cls({"facts": _edges(streaming.facts(database)), "sentences": sentences})
        rows = streaming.digests(database)
        versions = fingerprints.of_keys(digest for _, _, digest in rows)
        order = np.argsort(versions)
        titles = np.sort(fingerprints.of_keys(title for _, title, _ in rows))
        seen = {"titles": titles, "articles": versions[order], "links": _edges(streaming.outlinks(database))}
        return cls(seen, [rows[row][0] for row in order])

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(b"\n".join(each.tobytes() for each in self.seen.values())).hexdigest()[:16]

    @property
    def state(self) -> State:
        return {f"seen_{kind}": prints for kind, prints in self.seen.items()}

    def changes(self, before: Mapping[str, Array]) -> dict[str, dict[str, int]]:
        """Since the run with that state. Nothing, if the run kept no inventory."""
        changes = {}
        for kind, now in self.seen.items():
            if (old := before.get(f"seen_{kind}")) is not None:
                kept = int(fingerprints.among(now, old).sum())
                changes[kind] = {"added": len(now) - kept, "removed": len(old) - kept}
        if titles := changes.pop("titles", None):
            changes["articles"] = titles | {"changed": changes["articles"]["added"] - titles["added"]}
        return changes


def _edges(rows: Iterable[Outlinks | Facts]) -> Array:
    """Each row is a head, and lists with an item for each of its edges."""
    prints = [np.empty(0, np.uint64)]
    for batch in batches(rows, EDGES_AT_ONCE, lambda row: len(row[1])):
        heads, *columns = zip(*batch, strict=True)
        fields = (fingerprints.of_keys(key for keys in column for key in keys) for column in columns)
        repeated = np.repeat(fingerprints.of_keys(heads), list(map(len, columns[0])))
        prints.append(fingerprints.joined(repeated, *fields))
    return np.sort(np.concatenate(prints))
