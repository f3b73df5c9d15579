"""Says how much one request may ask for. Clients share a server, so some limits are below Python's."""

from typing import Any

from sensegraph import linking, prediction
from sensegraph.core import keys
from sensegraph.embeddings import registry
from sensegraph.embeddings.settings import MAX_DIM
from sensegraph.similarity import search
from sensegraph.text import patterns

BODY_BYTES, QUERY_BYTES = 1 << 20, 1 << 14
HEAD_BYTES = 1 << 18
"""The request line and the headers are not read beyond this size."""
BODY_SECONDS = 10
"""How long a client may take to send its body."""
THREADS, REQUESTS = 4, 128
"""How many queries of one endpoint run at a time, and how many may be running or waiting."""

NAME_CHARACTERS, LIST_ITEMS, LARGEST_NUMBER = keys.MAX_LENGTH, 100, 1000
"""These hold for every text, list and whole number that has no limit of its own below."""

_BY_ARGUMENT: dict[str, dict[str, Any]] = {
    "k": {"ge": 1, "le": 100},
    "min_score": {"ge": 0, "le": 1},
    "exponent": {"ge": 0, "le": 1},
    "vector": {"max_length": MAX_DIM},
    "spans": {"max_length": 1000},
    "space": {"json_schema_extra": {"enum": list(registry.searchable_spaces())}},
    "link.method": {"json_schema_extra": {"enum": list(linking.METHODS)}},
    "link.text": {"max_length": 50_000},
    "search.text": {"max_length": search.MAX_CHARACTERS},
    "complete.text": {"max_length": patterns.MAX_LENGTH},
    "answer.question": {"max_length": patterns.MAX_LENGTH},
    "nearest.k": {"le": 1000},
    "predict.k": {"le": prediction.MAX_K},
}


def of(method: str, argument: str) -> dict[str, Any]:
    """Returns the limits that an argument has of its own, as keywords for pydantic's `Field`."""
    return _BY_ARGUMENT.get(argument, {}) | _BY_ARGUMENT.get(f"{method}.{argument}", {})
