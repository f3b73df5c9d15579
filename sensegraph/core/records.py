"""What loaders read and the graph stores. Titles are normalised, and a key is as `keys.py` describes it."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from sensegraph.core import keys

KINDS = ("wikipedia", "links", "redirects", "triples", "names", "titles", "sentences")
"""What `load` takes."""
REMOVABLE = ("articles", "triples", "source")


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
    kind: str | None = None
    """What the page says that it is, if a disambiguation page or a list."""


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


class Mediator(NamedTuple):
    """An identifier that only holds the parts of one fact together, such as a marriage's spouses."""

    identifier: str


class Sentence(NamedTuple):
    """Says something about two entities. A question's subject is its answer, and its object its topic."""

    subject: str
    object: str
    text: str
    pattern: str
    article: str | None = None
    """The title of the article that it was mined from."""


Page = Article | Redirect
Record = Article | Redirect | Link | Triple | Name | Title | Mediator | Sentence
Batch = tuple[str, list[Record]]
"""With its source."""


Span = tuple[int, int]
MAX_DOCUMENT_LENGTH = 2_000_000


class Document(NamedTuple):
    """A text to link. Its spans are in order, and None where the linker is to find them."""

    text: str
    spans: Sequence[Span] | None = None
    targets: Sequence[str] = ()
    """In a labelled document, the key of each span's entity."""
    candidates: Sequence[Sequence[str]] | None = None
    title: str | None = None


def checked_document(text: str, spans: Iterable[Any] | None = None) -> Document:
    """Raises ValueError with the reason."""
    if not isinstance(text, str):
        raise ValueError(f"the text must be a string, not {type(text).__name__}")
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise ValueError(f"the text has {len(text):,} characters, and the limit is {MAX_DOCUMENT_LENGTH:,}")
    if spans is None:
        return Document(text)
    checked = set()
    for span in spans:
        ends = list(span) if isinstance(span, Iterable) else []
        if len(ends) != 2 or not all(isinstance(end, Integral) for end in ends):
            raise ValueError(f"a span must be a start and an end, not {span!r:.80}")
        if not 0 <= ends[0] < ends[1] <= len(text):
            raise ValueError(f"{ends[0]} to {ends[1]} is no span of the text's {len(text):,} characters")
        if ends[1] - ends[0] > keys.MAX_LENGTH:
            raise ValueError(f"the span {ends[0]} to {ends[1]} is over {keys.MAX_LENGTH:,} characters long")
        checked.add((int(ends[0]), int(ends[1])))
    return Document(text, sorted(checked))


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
    kind: str | None = None


class Edges(NamedTuple):
    """An entity's facts in both directions: relations as in a `Route`, and the entities that they lead to."""

    relations: list[str]
    others: list[str]


class Blank(NamedTuple):
    """A pattern with one of its entities known, by its row in the model, and the other asked for."""

    known: int
    pattern: str
    asks_subject: bool
