"""Parses and checks lines that each hold one JSON object.

Field names are case-insensitive. A bad line raises ValueError.
"""

import json
import re
from typing import Any

from sensegraph.loaders.files import NOT_TEXT, InputFile, is_text


def holds_json(file: InputFile) -> bool:
    """Returns whether the file is JSON Lines or a JSON array, as opposed to plain text.

    A heading above the first object does not make the file plain text. It is only a bad line.
    """
    return bool(re.search(r'^[ \t]*(?:\[\s*)?\{\s*"', file.sample, re.MULTILINE))


def parse(line: str, expected: str) -> dict[str, Any]:
    """Returns the line's fields, with their names in lower case. `expected` names them in the error."""
    return fields_of(decoded(line), expected)


def decoded(line: str) -> Any:
    """Returns the line's value, whatever its type."""
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}, at column {error.colno})") from error
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error


def fields_of(fields: Any, expected: str) -> dict[str, Any]:
    """Does the same for a value that is already parsed."""
    if not isinstance(fields, dict):
        raise ValueError(f"expected an object with {expected}")
    return {name.lower(): value for name, value in fields.items()}


def field(fields: dict[str, Any], name: str, kind: type, default: Any = None) -> Any:
    """Returns a field after checking its type. A field without a default is required."""
    value = default if fields.get(name) is None else fields[name]
    if kind is int:
        value = default if value != value else _whole(value)  # Python writes a missing number as NaN.
    if type(value) is not kind:
        wanted = {str: "a string", list: "a list", int: "a whole number"}[kind]
        raise ValueError(f'"{name}" is missing' if value is None else f'"{name}" must be {wanted}')
    if isinstance(value, str) and not is_text(value):  # JSON can also spell half a surrogate pair.
        raise ValueError(f'"{name}" holds a surrogate, so {NOT_TEXT}')
    return value


def span(fields: Any, length: int, what: str, last: str) -> tuple[int, int, str]:
    """Checks that `fields` is `[start, end, string]` within a text of this length, and returns it.

    In an error, `what` is the name of the span and `last` the name of the string. The span may also be an
    object with "start", "end" and `last`, since a list in Parquet cannot hold both numbers and strings.
    """
    match fields:
        case {"start": start, "end": end} if last in fields:
            return span([start, end, fields[last]], length, what, last)
        case [int(start), int(end), str(target)]:
            if not 0 <= start < end <= length:
                raise ValueError(f"the {what} [{start}, {end}] is no span of the text's {length} characters")
            return int(start), int(end), target
        case [start, end, str(target)] if type(_whole(start)) is type(_whole(end)) is int:
            return span([int(start), int(end), target], length, what, last)
    found = json.dumps(fields, default=str)[:80]
    raise ValueError(f"the {what} must be [start, end, {last}], found {found}")


def _whole(value: Any) -> Any:
    """Returns 7 for 7.0, which is how pandas writes an integer in a column that has gaps."""
    return int(value) if type(value) is float and value.is_integer() else value
