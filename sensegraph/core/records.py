"""The plain records that pass between the loaders, the graph and the models.

Titles are normalised as MediaWiki does it. `keys.py` explains keys and identifiers.
"""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from sensegraph.core import keys

KINDS = ("wikipedia", "links", "redirects", "triples", "names", "titles", "sentences")
"""The kinds of data that both `load` and `estimate` take."""
LOADABLE = (*KINDS, "aliases", "table", "documents", "graph")
"""The kinds of data that `load` takes."""
REMOVABLE = ("articles", "triples", "source", "documents", "vectors")
"""The kinds of data that `remove` takes."""


class Anchor(NamedTuple):
    """A link in running text. Offsets are in code points."""

    start: int
    end: int
    target: str
    """The title that it points to or, in a user's document, an identifier as `keys.target` writes it."""


class Article(NamedTuple):
    """A page as plain text, with its links. A user's document is stored as an article too."""

    title: str
    text: str
    anchors: tuple[Anchor, ...]
    outlinks: tuple[str, ...]
    """The titles that the page links to, sorted and distinct. They include every anchor's target."""
    revision: int = 0
    kind: str | None = None
    """"disambiguation" or "list" if the page marks itself as one, "document" for a user's, or else None."""
    language: str = ""
    """The code of the page's language, such as "tr", or "" if the file does not say."""
    name: str | None = None
    """A document's own title. Its `title` is the one that `keys.document_title` makes."""


class Redirect(NamedTuple):
    """A title that is another name for the page `target`."""

    title: str
    target: str
    revision: int = 0


class Link(NamedTuple):
    """A hyperlink from one page to another, without any text."""

    title: str
    target: str


class Triple(NamedTuple):
    """A fact. Its head and tail are keys."""

    head: str
    relation: str
    tail: str


class Question(NamedTuple):
    """Asks for missing facts, by ids. An end that is asked for is None, and no relations stand for any."""

    head: str | None
    relations: tuple[str, ...]
    tail: str | None


class Name(NamedTuple):
    """The display name of an identifier."""

    identifier: str
    name: str


class Alias(NamedTuple):
    """A further name of an identifier. Several identifiers may share one."""

    identifier: str
    name: str


class Label(NamedTuple):
    """A label that an identifier's node has in the user's own graph, such as "Person"."""

    identifier: str
    label: str


class Title(NamedTuple):
    """Joins an identifier to the Wikipedia article about the same thing."""

    identifier: str
    title: str


class Mediator(NamedTuple):
    """An identifier that only holds the parts of one fact together, such as a marriage's spouses."""

    identifier: str


class Sentence(NamedTuple):
    """A text that relates two entities, which are given by their keys.

    For a question, the subject is its answer and the object is its topic.
    """

    subject: str
    object: str
    text: str
    pattern: str
    """The text with placeholders for the entities, as `text.patterns` makes it."""
    article: str | None = None
    """The title of the article that it was mined from."""
    distant: bool = False
    """Whether it was mined only because it mentions both ends of a fact, which it may not state."""


Page = Article | Redirect
Record = Article | Redirect | Link | Triple | Name | Alias | Label | Title | Mediator | Sentence
Batch = tuple[str, list[Record]]
"""The name of a source, and some of its records."""


Span = tuple[int, int]
MAX_DOCUMENT_LENGTH = 2_000_000


class Document(NamedTuple):
    """A text for the linker."""

    text: str
    spans: Sequence[Span] | None = None
    """The (start, end) of each mention, in order, or None if the linker is to find the mentions."""
    targets: Sequence[str] = ()
    """In a labelled document, the key of each span's entity."""
    candidates: Sequence[Sequence[str]] | None = None
    """In a labelled document, the keys to choose from for each span, if the data set gives them."""
    title: str | None = None


def checked_document(text: str, spans: Iterable[Any] | None = None) -> Document:
    """Returns a document with its spans sorted and distinct. Raises ValueError for a bad text or span."""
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


# The graph streams the records below to the trainers. They refer to an entity by its `id`.


class Text(NamedTuple):
    """An article for training. Its anchors are three parallel lists, in order, and their targets are ids."""

    entity: str
    title: str
    text: str
    starts: list[int]
    ends: list[int]
    targets: list[str]
    language: str = ""
    """The code of the article's language, if it has its own rules of letter case."""


class Outlinks(NamedTuple):
    """The entities that one entity links to."""

    entity: str
    targets: list[str]


class Facts(NamedTuple):
    """The facts that have one entity as their head, as parallel lists."""

    head: str
    relations: list[str]
    tails: list[str]


MAX_HOPS = 4
HUB = 200
"""No path passes through an entity with more facts than this, since a hub joins nearly any two entities."""


class Route(NamedTuple):
    """A relation path. A relation that is followed from tail to head starts with `BACKWARD`."""

    relations: list[str]
    entities: list[str]


class Known(NamedTuple):
    """An entity that has facts or sentences, with all its names and the number of its facts."""

    id: str
    title: str | None
    mid: str | None
    name: str
    redirects: list[str]
    """The titles of its redirects, and then its aliases."""
    identifiers: list[str]
    facts: int
    kind: str | None = None


class Edges(NamedTuple):
    """An entity's facts in both directions: relations as in a `Route`, and the entities that they lead to."""

    relations: list[str]
    others: list[str]


class Blank(NamedTuple):
    """A cloze query: a pattern in which one entity is known and the other is asked for."""

    known: int
    """The known entity's row in the model."""
    pattern: str
    asks_subject: bool
