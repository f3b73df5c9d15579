"""Articles as JSON Lines: `{"title", "text", "anchors": [[start, end, target]], "outlinks", "revision"}`."""

import json
from collections.abc import Iterator
from typing import Any

from sensegraph import keys
from sensegraph.loaders.files import InputFile
from sensegraph.records import Anchor, Article


def read_articles(file: InputFile) -> Iterator[Article]:
    return file.parsed(file.lines(), _article)


def _article(line: str) -> Article:
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}, at column {error.colno})") from error
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error
    if not isinstance(fields, dict):
        raise ValueError('expected an object with "title" and "text"')
    fields = {name.lower(): value for name, value in fields.items()}
    title, text = keys.title(_field(fields, "title", str)), _field(fields, "text", str)
    text.encode()  # JSON can spell half a surrogate pair, which no database stores.
    anchors = sorted({_anchor(anchor, len(text)) for anchor in _field(fields, "anchors", list, [])})
    outlinks = _field(fields, "outlinks", list, [])
    if not all(isinstance(target, str) for target in outlinks):
        raise ValueError('"outlinks" must be a list of titles')
    revision = _field(fields, "revision", int, 0)
    if not 0 <= revision < 2**63:
        raise ValueError(f'"revision" is {revision}, outside 0 to 2⁶³')
    targets = {keys.title(target) for target in outlinks} | {anchor.target for anchor in anchors}
    return Article(title, text, tuple(anchors), tuple(sorted(targets)), revision)


def _field(fields: dict[str, Any], name: str, kind: type, default: Any = None) -> Any:
    value = default if fields.get(name) is None else fields[name]
    if type(value) is not kind:
        wanted = {str: "a string", list: "a list", int: "a whole number"}[kind]
        raise ValueError(f'"{name}" is missing' if value is None else f'"{name}" must be {wanted}')
    return value


def _anchor(fields: Any, length: int) -> Anchor:
    match fields:
        case [int(start), int(end), str(target)]:
            if not 0 <= start < end <= length:
                raise ValueError(f"the anchor [{start}, {end}] is no span of the text's {length} characters")
            return Anchor(int(start), int(end), keys.title(target))
    raise ValueError(f"an anchor must be [start, end, target], found {json.dumps(fields)[:80]}")
