"""Separates wikitext's prose from its templates, tables, references and the like.

The functions append the wikitext that they remove to a list, `aside`, so that its links can still be found.
Each takes linear time, even if markup is left unclosed.
"""

import re
from collections.abc import Callable
from functools import cache

MAX_NESTING = 200
"""How deeply templates may be nested. MediaWiki itself expands 100 levels."""
GAP = "\x7f"
"""Marks the place where something was removed. No title holds it, and it ends a link's trail."""

_OPAQUE = (
    "nowiki categorytree ce charinsert chem dynamicpagelist graph hiero inputbox languages mapframe maplink "
    "math pagelist pagequality pages phonos pre quiz rss score source syntaxhighlight templatedata "
    "templatestyles timeline"
).split()
_ASIDE = ("ref", "references", "gallery", "imagemap", "includeonly", "indicator")
TAGS = (*_OPAQUE, *_ASIDE)
"""The tags of MediaWiki and its extensions that `without_tags` removes with what they hold."""
_OPENING = re.compile(rf"<!--|<({'|'.join(TAGS)})(?=[\s/>])[^<>]*>", re.IGNORECASE)
_ESCAPES = str.maketrans({mark: f"&#{ord(mark)};" for mark in "[]{}<>|'=*_!:"})
_BRACES = re.compile(r"\{\{+|\}\}+")
_TABLE_EDGE = re.compile(r"\n[ \t:\x7f]*+(?:(\{\|)|\|\})|<(?i:(table\b)|/table\s*>)")
_ROW = re.compile(r"\n[ \t\x7f]*+(?:[|!]|\{\|).*")


def without_tags(text: str, aside: list[str] | None) -> str:
    """Removes comments and MediaWiki's own tags. If `aside` is None, tags that hold wikitext stay."""
    parts, done, at = [], 0, 0
    unclosed = set()
    while opening := _OPENING.search(text, at):
        name, at, put = (opening[1] or "").lower(), opening.end(), GAP
        if not name:
            end = text.find("-->", at)
            at, put = len(text) if end < 0 else end + 3, ""
        elif name in _ASIDE and aside is None:
            continue
        elif not opening[0].endswith("/>"):
            if name in unclosed or not (closing := _closing(name).search(text, at)):
                unclosed.add(name)
                continue
            held, at = text[at : closing.start()], closing.end()
            if name == "nowiki":
                put = GAP + held.translate(_ESCAPES)
            elif name in _ASIDE and aside is not None:
                aside.append(without_tags(held, None))
        parts += [text[done : opening.start()], put]
        done = at
    return "".join([*parts, text[done:]])


def without_templates(text: str, aside: list[str], put: Callable[[str], str] = lambda _: GAP) -> str:
    """Replaces each outermost template by `put(template)`. Raises ValueError if they nest too deeply."""
    opened: list[list[int]] = []  # Where a run of braces starts, how many are left, and the depth inside it.
    spans: list[tuple[int, int]] = []
    for run in _BRACES.finditer(text) if "{" in text else ():
        start, end = run.span()
        if text[start] == "{":
            opened.append([start, end - start, 0])
            continue
        while opened and end - start >= 2:
            top = opened[-1]
            taken = min(top[1], end - start, 3)
            start, top[1], top[2] = start + taken, top[1] - taken, top[2] + 1
            if top[2] > MAX_NESTING:
                raise ValueError(f"templates are nested over {MAX_NESTING} deep")
            _cover(spans, top[0] + top[1], start)
            if top[1] < 2:
                opened.pop()
                if opened:
                    opened[-1][2] = max(opened[-1][2], top[2])
    return _without(text, spans, aside, put)


def without_tables(text: str, aside: list[str]) -> str:
    """Removes tables. If a template opens or closes a table, its rows are still removed."""
    text = "\n" + text
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for edge in _TABLE_EDGE.finditer(text):
        if edge.lastindex:
            opened.append(edge.start())
        elif opened:
            _cover(spans, opened.pop(), edge.end())
    text = _without(text, spans, aside, lambda _: "\n")
    return _without(text, [row.span() for row in _ROW.finditer(text)], aside, lambda _: "")


@cache
def _closing(name: str) -> re.Pattern[str]:
    return re.compile(rf"</{name}\s*>", re.IGNORECASE)


def _cover(spans: list[tuple[int, int]], start: int, end: int) -> None:
    """Appends a span, and drops the spans that lie inside it."""
    while spans and spans[-1][0] >= start:
        spans.pop()
    spans.append((start, end))


def _without(text: str, spans: list[tuple[int, int]], aside: list[str], put: Callable[[str], str]) -> str:
    """Replaces what each span of the text holds by `put` of it, and appends what it held to `aside`."""
    parts: list[str] = []
    done = 0
    for start, end in spans:
        aside.append(held := text[start:end])
        parts += (text[done:start], put(held))
        done = end
    return "".join([*parts, text[done:]])
