"""Streams the vectors of a space under the keys that other tools know them by."""

import re
from collections.abc import Iterator
from urllib.parse import quote

import numpy as np

from sensegraph.core.progress import log
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array
from sensegraph.errors import NoVectorError, ResizingError
from sensegraph.graph import runs
from sensegraph.graph.database import Database

QUERIES = {"Entity": "entities", "Sense": "senses", "Word": "words", "Relation": "relations"}
# White space would end the key, and a spreadsheet reads these beginnings as a formula or a quotation.
_UNSAFE = re.compile(r'[\s%]|^[=+\-@"]|(?<=^ENTITY)/')


def vectors(database: Database, space: Space) -> Iterator[tuple[str, Array]]:
    """Yields (key, vector) pairs. It raises unless there is at least one, and all have one length."""
    model, dim = space.model, 0
    if runs.find(runs.every(database), model, "publishing"):
        log.warning("A run of %s is being published, so these are a mix of its vectors and the last's", model)
    for part in filter(None, (space.exported_with, space)):
        for title, id, vector in database.stream(f"export/{QUERIES[part.label]}", property=part.property):
            if len(vector) != (dim := dim or len(vector)):
                raise ResizingError
            yield key(title, id), np.array(vector, "<f4")
    if not dim:
        raise NoVectorError(f"The {space.name} space has no vectors. Run `sensegraph train {model}`.")


def key(title: str | None, id: str) -> str:
    """Returns `ENTITY/` and the title, as Wikipedia2Vec writes it, or else the id with escapes.

    No two keys are alike, because a title holds no underscore and an id's escapes can be undone.
    """
    if title:
        return "ENTITY/" + title.replace(" ", "_")
    return _UNSAFE.sub(lambda found: "%2D" if found[0] == "-" else quote(found[0], safe=""), id)
