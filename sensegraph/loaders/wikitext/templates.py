"""Parses a template's name and arguments, and expands it if it is one of the known inline templates."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from sensegraph.loaders.wikitext.blocks import GAP

MAX_NESTING = 20
"""How many levels of inline templates are expanded. Each copies its text once, and a deeper one is lost."""

_NAME = re.compile(r"\{\{\s*+([^{}|]{1,80}+)")
_FAMILY = re.compile(r"(lang-|link-)[a-z]{2,3}(?:-[a-z0-9-]+)?|(formatnum:).*")
_PARAMETER = re.compile(r"\{\{\{[^{}]*+\}\}\}")
_TOKEN = re.compile(r"(\{\{|\}\}|\[\[|\]\]|-\{(?!\{)|\}-|[|=])")


class Arguments(dict[int | str, str]):
    """A template's arguments, by their number from 1 or their name. A missing one is ""."""

    def __missing__(self, key: int | str) -> str:
        return ""

    def numbered(self, first: int = 1) -> list[str]:
        """Returns the numbered arguments from `first` on that are not blank, in order and stripped."""
        numbers = sorted(key for key in self if isinstance(key, int) and key >= first)
        return [value for number in numbers if (value := self[number].strip())]

    def first(self, *keys: int | str) -> str:
        """Returns the first of these arguments that is not blank, stripped, or else ""."""
        return next((value for key in keys if (value := self[key].strip())), "")


Template = str | Callable[[Arguments], str]
"""The wikitext that a template stands for, or the function that makes it from the arguments."""


@dataclass
class _Call:
    """A template that has been opened and not yet closed."""

    pieces: list[str] = field(default_factory=list)
    """The text of the argument that is being read."""
    key: str | None = None
    parts: list[tuple[str | None, str]] = field(default_factory=list)
    """The template's name and the finished arguments, each after its key if it has one."""
    links: int = 0
    """How many links are open. A pipe inside one belongs to it."""

    def end_part(self) -> None:
        self.parts.append((self.key, "".join(self.pieces)))
        self.key, self.pieces = None, []


def name_of(template: str) -> str:
    """Returns the name in `{{name|…}}`, in lower case and with single spaces, or "" if it has none."""
    return _normal(name[1]) if (name := _NAME.match(template)) else ""


def _lookup(name: str, known: Mapping[str, Template]) -> Template | None:
    """Returns the template of this name. `lang-fr` is found under `lang-`, and so are its like."""
    if name not in known and (family := _FAMILY.fullmatch(name)):
        name = family[1] or family[2]
    return known.get(name)


def expanded(template: str, known: Mapping[str, Template]) -> str:
    """Returns the wikitext of one outermost template. Templates that are not known leave a gap."""
    if _lookup(name_of(template), known) is None:
        return GAP
    calls = [_Call()]
    for token in _TOKEN.split(_PARAMETER.sub(GAP, template)):
        call = calls[-1]
        if token == "{{":
            calls.append(_Call())
        elif token == "}}" and len(calls) > 1:
            calls.pop().end_part()
            calls[-1].pieces.append(_text(call, known) if len(calls) <= MAX_NESTING else GAP)
            if len(calls) == 1:
                return calls[0].pieces[-1]
        elif token == "|" and not call.links:
            call.end_part()
        elif token == "=" and not call.links and call.key is None and call.parts:
            call.key, call.pieces = "".join(call.pieces).strip(), []
        else:
            if token in ("[[", "-{"):
                call.links += 1
            elif token in ("]]", "}-") and call.links:
                call.links -= 1
            call.pieces.append(token)
    return GAP


def _normal(name: str) -> str:
    return " ".join(name.replace("_", " ").lower().split()).removeprefix("template:")


def _text(call: _Call, known: Mapping[str, Template]) -> str:
    (_, name), *parts = call.parts
    template = _lookup(_normal(name[:80]), known)
    if template is None:
        return GAP
    if isinstance(template, str):
        return template  # A character needs no gap around it, and may then stand in a link's target.
    # A parser function has its first argument after a colon, as in {{formatnum:4200}}.
    arguments, number = Arguments({0: name.partition(":")[2]}), 0
    for key, value in parts:
        if key is None:
            arguments[number := number + 1] = value
        else:
            arguments[int(key) if key.isdecimal() and len(key) < 4 else key] = value.strip()
    # The gaps keep the apostrophes of italics inside the template apart from those around it.
    return GAP + template(arguments) + GAP
