"""What loaders read and the graph stores. Titles are normalised, and a key is as `keys.py` describes it."""

from typing import NamedTuple

KINDS = ("wikipedia", "links", "redirects", "triples", "names", "titles")
"""What `load` takes."""


class Anchor(NamedTuple):
    """A link in running text. Offsets are code points."""

    start: int
    end: int
    target: str


class Article(NamedTuple):
    title: str
    text: str
    anchors: tuple[Anchor, ...]
    outlinks: tuple[str, ...]
    """Sorted and distinct, with every anchor's target among them."""
    revision: int = 0


class Redirect(NamedTuple):
    title: str
    target: str
    revision: int = 0


class Link(NamedTuple):
    title: str
    target: str


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str


class Name(NamedTuple):
    identifier: str
    name: str


class Title(NamedTuple):
    """Joins an identifier to the Wikipedia article about the same thing."""

    identifier: str
    title: str


Page = Article | Redirect
Record = Article | Redirect | Link | Triple | Name | Title


# What the graph streams to the trainers. An entity is given by its `id`.


class Text(NamedTuple):
    """An article. Its anchors are in order, and their targets are entities."""

    entity: str
    title: str
    text: str
    starts: list[int]
    ends: list[int]
    targets: list[str]


class Outlinks(NamedTuple):
    entity: str
    targets: list[str]


class Facts(NamedTuple):
    head: str
    relations: list[str]
    tails: list[str]
