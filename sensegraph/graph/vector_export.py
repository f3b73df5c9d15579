"""Streams a space's vectors under the keys that other tools know them by."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import numpy as np

from sensegraph.core.progress import log
from sensegraph.core.vectors import Array
from sensegraph.errors import NoVectorError, ResizingError, UsageError
from sensegraph.graph import runs
from sensegraph.graph.database import Database

SPACES: dict[str, tuple[str, dict[str, dict[str, Any]]]] = {
    # The model that trains it, and its queries.
    "links": ("mpme", {"entities": {"property": "embedding"}}),
    "text": ("mpme", {"words": {}, "senses": {}}),
    "words": ("mpme", {"words": {}}),
    "facts": ("transfer", {"entities": {"property": "factEmbedding"}}),
    "relations": ("transfer", {"relations": {}}),
}
# White space would end the key, and a spreadsheet reads these beginnings as a formula or a quotation.
_UNSAFE = re.compile(r'[\s%]|^[=+\-@"]|(?<=^ENTITY)/')


def check_space(space: str) -> None:
    if space not in SPACES:
        raise UsageError(f'There is no space "{space}". Choose from {", ".join(SPACES)}.')


def vectors(database: Database, space: str) -> Iterator[tuple[str, Array]]:
    """At least one, and all of one length."""
    (model, queries), dim = SPACES[space], 0
    if runs.find(runs.every(database), model, "publishing"):
        log.warning("A run of %s is being published, so these are a mix of its vectors and the last's", model)
    for query, parameters in queries.items():
        for title, id, vector in database.stream(f"export/{query}", **parameters):
            if len(vector) != (dim := dim or len(vector)):
                raise ResizingError
            yield key(title, id), np.array(vector, "<f4")
    if not dim:
        raise NoVectorError(f"The {space} space has no vectors. Run `sensegraph train {model}`.")


def key(title: str | None, id: str) -> str:
    """No two are alike: a title holds no underscore, and an id's escapes can be undone."""
    if title:
        return "ENTITY/" + title.replace(" ", "_")
    return _UNSAFE.sub(lambda found: "%2D" if found[0] == "-" else quote(found[0], safe=""), id)
