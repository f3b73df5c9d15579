"""Makes a query that searches a vector index compare every vector instead, where a lean run built none."""

import re
from collections.abc import Collection
from typing import NamedTuple

from sensegraph import cypher
from sensegraph.core.spaces import Space
from sensegraph.graph import runs
from sensegraph.graph.database import Database


class Indexed(NamedTuple):
    """The vectors that an index would hold, and how it would compare them."""

    label: str
    property: str
    metric: str


INDEXES = {
    "entity_embedding": Indexed("Entity", "embedding", "cosine"),
    "sense_embedding": Indexed("Sense", "embedding", "cosine"),
    "word_embedding": Indexed("Word", "embedding", "cosine"),
    "entity_fact_embedding": Indexed("Entity", "factEmbedding", "euclidean"),
}
"""The indexes that the ready queries name."""
_SEARCH = re.compile(
    r"CALL db\.index\.vector\.queryNodes\('?(?P<index>[$\w]+)'?, (?P<count>[^,]+), "
    r"(?P<vector>(?P<holder>\w+)[^)]*)\)"
    r" YIELD node(, score)?"
)


def left_out(database: Database, indexes: Collection[str] = INDEXES) -> set[str]:
    """Returns those of these indexes that do not exist, if the graph's vectors come from a lean run."""
    if not any(runs.is_lean(run) for run in runs.current(database)):
        return set()
    return set(indexes) - {row["name"] for row in database.rows("schema/vector_indexes")}


def text(name: str, missing: Collection[str]) -> str:
    """Returns the `adapted` text of a query, given its name."""
    return adapted(cypher.text(name), missing)


def adapted(query: str, missing: Collection[str], space: Space | None = None) -> str:
    """Returns the text of a query, with a scan in place of each search of a `missing` index.

    A query that takes its index as the parameter `$index` searches that of `space`.
    """

    def replacement(search: re.Match[str]) -> str:
        index, indexed = search["index"], INDEXES.get(search["index"])
        if space and index == "$index":
            index, indexed = space.index, Indexed(space.label, space.property, space.metric)
        if not indexed or index not in missing:
            return search[0]
        scan = cypher.OPENING_COMMENTS.sub("", cypher.text("lookup/scan")).strip()
        return scan % (indexed._asdict() | search.groupdict())

    return _SEARCH.sub(replacement, query)


def ready_text(database: Database, name: str) -> str:
    """Returns the text with which a ready query runs on this graph."""
    return text(name, left_out(database) if _SEARCH.search(cypher.text(name)) else ())
