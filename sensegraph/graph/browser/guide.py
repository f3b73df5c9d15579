"""Writes Browser's style sheet, and the guide page with its ready-made queries.

Each query of the guide is a file in `cypher/browser/`. It wraps a ready query, to show that one's result in a
readable form or else to say what was not found. A blank line in the ready query ends its lookup of the name.
"""

import hashlib
import html
import json
import re
from collections.abc import Collection
from pathlib import Path
from string import Template
from typing import NamedTuple

from sensegraph import cypher
from sensegraph.core.output_files import replacing
from sensegraph.graph import vector_scan

STYLE, DEFAULT_PAGE = "style.grass", "guide.json"
SECTIONS = {
    "by_phrase": ("phrase", ("senses_picture", "senses", "sense_words", "sense_entities", "sense_sentences")),
    "by_entity": (
        "name",
        ("related", "nearest", "neighbours_picture", "neighbours", "phrases", "predicted_for"),
    ),
    "by_pair": ("other", ("paths_picture", "paths")),
    "of_facts": (None, ("predicted", "unlikely", "rules")),
    "others": (None, ("search", "ambiguous")),
}
"""For each section of the guide, the parameter that it begins by setting, and its queries."""
SETTINGS = {"autoComplete": False, "maxNeighbours": 12}
"""Browser's settings: it is not to join all the nodes of a picture, nor to draw many on a double click."""
KEPT_GUIDES = 200
_AS_PROSE = (
    "white-space: normal; word-break: normal; font: inherit; margin: 3px 0; "
    "padding: 4px 6px 4px 28px !important"
)


class Examples(NamedTuple):
    """The parameters that the guide's queries start with: a phrase and two entities."""

    phrase: str = "mercury"
    name: str = "Mercury (planet)"
    other: str = "Mercury (element)"


class Layout(NamedTuple):
    """What the guide and the style have to know about the graph."""

    lean: bool = False
    """A lean graph's facts have no names, so they are captioned with their relations."""
    missing: Collection[str] = ()
    """The vector indexes that the queries have to do without."""
    space: str = "links"
    """The space in which the nearest entities are found."""
    caption: str = "titleOrName"
    """The property that entities are captioned with. Only the managed server's page knows the default."""


def write(folder: Path, examples: Examples, layout: Layout) -> str:
    """Writes the style and a guide, and returns the guide's name, without the endings .html and .json.

    The name depends on the content, so that a page which is open keeps its guide. The file of JSON tells the
    managed server's page what to set up. Its copy, `DEFAULT_PAGE`, serves an address that names no guide.
    """
    page, style = _page(examples, layout), _style(layout)
    name = "guide-" + hashlib.sha256((page + style).encode()).hexdigest()[:16]
    rules = {selector: _properties(body) for selector, body in re.findall(r"^(\S+) \{(.*)\}$", style, re.M)}
    setup = {"guide": f"{name}.html", "parameters": examples._asdict(), "settings": SETTINGS, "style": rules}
    files = {f"{name}.html": page, STYLE: style} | dict.fromkeys(
        (f"{name}.json", DEFAULT_PAGE), json.dumps(setup)
    )
    folder.mkdir(parents=True, exist_ok=True)
    for file_name, text in files.items():
        with replacing(folder / file_name) as (file,):
            file.write(text.encode())
    for old in sorted(folder.glob("guide-*.json"), key=lambda path: -path.stat().st_mtime)[KEPT_GUIDES:]:
        old.unlink(missing_ok=True)
        old.with_suffix(".html").unlink(missing_ok=True)
    return name


def query(name: str, layout: Layout, examples: Examples | None = None) -> str:
    """Returns a query of the guide. It takes the parameters of `Examples`, unless those are given."""
    wrapper = cypher.text(f"browser/{name}")
    ready = vector_scan.text(re.findall(r"^// :ready (\w+)", wrapper, re.M)[0], layout.missing)
    lookup, _, body = cypher.OPENING_COMMENTS.sub("", ready).removeprefix(cypher.VERSION).rpartition("\n\n")
    text = cypher.VERSION + cypher.OPENING_COMMENTS.sub("", wrapper) % {
        "lookup": lookup,
        "body": body.strip(),
    }
    fixed = {"k": "10", "vectors": "{}", "relation": "''", "space": cypher.literal(layout.space)}
    renamed = {"text": "$phrase", "a": "$name", "b": "$other"}
    text = cypher.PARAMETER.sub(lambda found: (fixed | renamed).get(found[1], found[0]), text)
    label = wrapper.partition("\n")[0]
    return f"{label}\n{cypher.filled(text, examples._asdict()) if examples else text}"


def setting(parameter: str, value: str) -> str:
    """Returns Browser's command that sets a parameter."""
    # Browser looks for the arrow and the end of the command without regard to quotes.
    escaped = re.sub(r"[=;/]", lambda mark: f"\\u{ord(mark[0]):04X}", cypher.literal(value))
    return f":param {parameter} => {escaped}"


def _page(examples: Examples, layout: Layout) -> str:
    sections = {}
    for section, (parameter, names) in SECTIONS.items():
        lines = [_runnable(_escaped(setting(parameter, getattr(examples, parameter))))] if parameter else []
        sections[section] = "\n".join([*lines, *(_line(name, layout) for name in names)])
    template = Template((cypher.FOLDER / "browser" / "guide.html").read_text(encoding="utf-8"))
    return template.substitute(sections, phrase=_escaped(examples.phrase))


def _style(layout: Layout) -> str:
    style = (cypher.FOLDER / "browser" / STYLE).read_text(encoding="utf-8")
    style = re.sub(r"(node\.Entity .*)\{name\}", rf"\1{{{layout.caption}}}", style)
    return re.sub(r"(relationship\.FACT .*)\{name\}", r"\1{relation}", style) if layout.lean else style


def _properties(rule: str) -> dict[str, str]:
    return dict(re.findall(r'([\w-]+): "?([^;"]*)"?;', rule))


def _line(name: str, layout: Layout) -> str:
    """Returns the HTML for a runnable query, which shows only the query's opening comment.

    The rest can be hidden because Browser runs all the text of a `pre`, whether it is shown or not.
    """
    label, _, text = _escaped(query(name, layout)).removeprefix("// ").partition("\n")
    return _runnable(f"<b hidden>// </b>{label}<b hidden>\n{text}</b>")


def _runnable(content: str) -> str:
    return f'<pre class="runnable" style="{_AS_PROSE}">{content}</pre>'


def _escaped(text: str) -> str:
    """Escapes text for HTML. `=` is escaped too, as Browser cuts out whatever looks like `on…=`."""
    return html.escape(text).replace("=", "&#61;")
