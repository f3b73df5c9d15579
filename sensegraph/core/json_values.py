"""Converts results to values that JSON can hold. `--json` and the HTTP API both write these."""

import dataclasses
import math
from typing import Any


def plain(value: Any) -> Any:
    """Converts a result to values that JSON can hold. Cypher can also return NaN, bytes and dates."""
    if dataclasses.is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in dataclasses.fields(value)}
    if hasattr(value, "iso_format"):
        return value.iso_format()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, bytes | bytearray):
        return value.hex()
    return value if isinstance(value, str | int | float | None) else str(value)
