"""What loaders read and the graph stores. Titles are normalised, and a key is as `keys.py` describes it."""

from typing import NamedTuple

KINDS = ("wikipedia", "links", "redirects", "triples", "names", "titles", "sentences")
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


class Sentence(NamedTuple):
    """Says something about two entities. A question's subject is its answer, and its object its topic."""

    subject: str
    object: str
    text: str
    pattern: str
    article: str | None = None
    """The title of the article that it was mined from."""


Page = Article | Redirect
Record = Article | Redirect | Link | Triple | Name | Title | Sentence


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


MAX_HOPS = 4
HUB = 200
"""No path passes through an entity with more facts than this: one such joins nearly any two entities."""
BACKWARD = "^"


class Route(NamedTuple):
    """A relation path. A relation that is followed from tail to head starts with `BACKWARD`."""

    relations: list[str]
    entities: list[str]


class Known(NamedTuple):
    """An entity with facts or sentences."""

    id: str
    title: str | None
    mid: str | None
    name: str
    redirects: list[str]
    identifiers: list[str]
    facts: int


class Edges(NamedTuple):
    """An entity's facts in both directions: relations as in a `Route`, and the entities that they lead to."""

    relations: list[str]
    others: list[str]


class Blank(NamedTuple):
    """A pattern with one of its entities known, by its row in the model, and the other asked for."""

    known: int
    pattern: str
    asks_subject: bool
