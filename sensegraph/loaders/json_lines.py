"""Parses and checks lines that each hold one JSON object.

Field names are case-insensitive. A bad line raises ValueError.
"""

import json
import re
from typing import Any

from sensegraph.loaders.files import InputFile


def holds_json(file: InputFile) -> bool:
    """Returns whether the file is JSON Lines, as opposed to plain text.

    A heading above the first object does not make the file plain text. It is only a bad line.
    """
    return bool(re.search(r'^[ \t]*(?:\[\s*)?\{\s*"', file.sample, re.MULTILINE))


def parse(line: str, expected: str) -> dict[str, Any]:
    """Returns the line's fields, with their names in lower case. `expected` names them in the error."""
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
    """Returns a field after checking its type. A field without a default is required."""
    value = default if fields.get(name) is None else fields[name]
    if type(value) is not kind:
        wanted = {str: "a string", list: "a list", int: "a whole number"}[kind]
        raise ValueError(f'"{name}" is missing' if value is None else f'"{name}" must be {wanted}')
    if isinstance(value, str):
        value.encode()  # JSON can spell half a surrogate pair, which no database stores.
    return value


def span(fields: Any, length: int, what: str, last: str) -> tuple[int, int, str]:
    """Checks that `fields` is `[start, end, string]` within a text of this length, and returns it.

    In an error, `what` is the name of the span and `last` the name of the string.
    """
    match fields:
        case [int(start), int(end), str(target)]:
            if not 0 <= start < end <= length:
                raise ValueError(f"the {what} [{start}, {end}] is no span of the text's {length} characters")
            return int(start), int(end), target
    raise ValueError(f"the {what} must be [start, end, {last}], found {json.dumps(fields)[:80]}")
