"""One JSON object a line. Field names count in any letter case. A bad line raises ValueError."""

import json
import re
from typing import Any

from sensegraph.loaders.files import InputFile


def holds_json(file: InputFile) -> bool:
    """As against plain text. A title above the first object is a bad line, and does not make it text."""
    return bool(re.search(r'^[ \t]*(?:\[\s*)?\{\s*"', file.sample, re.MULTILINE))


def parse(line: str, expected: str) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}, at column {error.colno})") from error
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error
    if not isinstance(fields, dict):
        raise ValueError(f"expected an object with {expected}")
    return {name.lower(): value for name, value in fields.items()}


def field(fields: dict[str, Any], name: str, kind: type, default: Any = None) -> Any:
    value = default if fields.get(name) is None else fields[name]
    if type(value) is not kind:
        wanted = {str: "a string", list: "a list", int: "a whole number"}[kind]
        raise ValueError(f'"{name}" is missing' if value is None else f'"{name}" must be {wanted}')
    if isinstance(value, str):
        value.encode()  # JSON can spell half a surrogate pair, which no database stores.
    return value


def span(fields: Any, length: int, what: str, last: str) -> tuple[int, int, str]:
    """`[start, end, last]`, within a text of this length."""
    match fields:
        case [int(start), int(end), str(target)]:
            if not 0 <= start < end <= length:
                raise ValueError(f"the {what} [{start}, {end}] is no span of the text's {length} characters")
            return int(start), int(end), target
    raise ValueError(f"the {what} must be [start, end, {last}], found {json.dumps(fields)[:80]}")
