"""Streams the vectors of a space under the keys that other tools know them by."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import numpy as np

from sensegraph.core.batching import read_ahead
from sensegraph.core.disk_array import AnyArray, Array, slices
from sensegraph.core.packed_keys import WORKING_BYTES
from sensegraph.core.progress import log, progress
from sensegraph.core.spaces import Space
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.errors import NoVectorError, ResizingError
from sensegraph.graph import runs
from sensegraph.graph.database import Database
from sensegraph.graph.vector_read import as_array, lack_of_text

QUERIES = {"Entity": "entities", "Sense": "senses", "Word": "words", "Relation": "relations"}
ROW_BYTES = 8000
"""About what a vector takes while it is a list of Python's numbers."""
# White space would end the key, and a spreadsheet reads these beginnings as a formula or a quotation.
_UNSAFE = re.compile(r'[\s%]|^[=+\-@"]|(?<=^ENTITY)/')


def vectors(
    database: Database, space: Space, storage: Storage = IN_MEMORY, with_names: bool = False
) -> Iterator[tuple[str, Array]]:
    """Yields (key, vector) pairs. It raises unless there is at least one, and all have one length.

    Frequent words and well-connected entities come first. Their order is sorted in `storage`, because the
    server would sort them in its heap. With `with_names`, a key that does not show its entity's name is
    followed by a tab and that name.
    """
    model, dim = space.model, 0
    if runs.find(runs.every(database), model, "publishing"):
        log.warning("A run of %s is being published, so these are a mix of its vectors and the last's", model)
    for part in filter(None, (space.exported_with, space)):
        ordered = storage.sorted(storage.joined(_holders(database, part)), lambda rows: rows[:, 0])
        with progress(f"export {QUERIES[part.label]}", len(ordered)) as advance:
            for batch in read_ahead(_batches(database, part, ordered)):
                for title, id, name, vector in batch:
                    if len(vector) != (dim := dim or len(vector)):
                        raise ResizingError
                    shown = f"\t{name}" if with_names and not title and name not in (None, id) else ""
                    yield key(title, id) + shown, as_array(vector)
                advance(len(batch))
    if not dim:
        advice = lack_of_text(database, space) or f"Run `sensegraph train {model}`."
        raise NoVectorError(f"The {space.name} space has no vectors. {advice}")


def _holders(database: Database, space: Space) -> Iterator[Array]:
    """Yields rows of [sort key, node number] for the nodes that have a vector, a page at a time."""
    after: str | None = ""
    count, most = 0, next(slices(2**31, WORKING_BYTES)).stop
    while after is not None:
        query = f"export/{QUERIES[space.label]}"
        [(after, nodes, weights)] = database.rows(query, property=space.property, after=after, most=most)
        places = np.arange(count, count := count + len(nodes))
        heaviest_first = -np.array(weights, np.int64).clip(max=2**32) << 31
        yield np.stack([heaviest_first + places, np.array(nodes, np.int64)], axis=1)
        after = after if len(nodes) == most else None


def _batches(database: Database, space: Space, ordered: AnyArray) -> Iterator[list[Any]]:
    """Yields lists of [title, id, name, vector], in the order of these rows of `_holders`."""
    for part in slices(len(ordered), ROW_BYTES):
        nodes = ordered[part][:, 1].tolist()
        yield database.value("export/vectors", nodes=nodes, label=space.label, property=space.property)


def key(title: str | None, id: str) -> str:
    """Returns `ENTITY/` and the title, as Wikipedia2Vec writes it, or else the id with escapes.

    No two keys are alike, because a title holds no underscore and an id's escapes can be undone.
    """
    if title:
        return "ENTITY/" + title.replace(" ", "_")
    return _UNSAFE.sub(lambda found: "%2D" if found[0] == "-" else quote(found[0], safe=""), id)
