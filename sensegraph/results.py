"""What the public API returns. `--json` prints the same fields."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entity:
    id: str
    title: str | None
    mid: str | None
    name: str


@dataclass(frozen=True)
class Neighbour(Entity):
    score: float


@dataclass(frozen=True)
class Sense(Entity):
    """One meaning of a phrase: how many of the phrase's anchors point at the entity, and their share."""

    anchors: int
    prior: float
    note: str | None = None
    """Says so if a redirect that is not loaded would probably merge it with another sense."""


@dataclass(frozen=True)
class RelationPath:
    """`relations[i]` leads from `entities[i]` to the next. One that is followed backwards starts with `^`."""

    relations: list[str]
    entities: list[Entity]


@dataclass(frozen=True)
class Completion(Entity):
    """An entity for a blank, its probability, and the facts that lead to it from the known entity."""

    score: float
    path: RelationPath | None


@dataclass(frozen=True)
class Link(Entity):
    """The entity that `text` means. That is the document from `start` to `end`, in code points."""

    start: int
    end: int
    text: str
    score: float


@dataclass(frozen=True)
class LinkedDocument:
    """A document of a file, by its line there."""

    line: int
    title: str | None
    links: list[Link]


@dataclass(frozen=True)
class LoadReport:
    """Records read; those that changed the graph; and the rest, of which `bad` could not be parsed."""

    read: int
    added: int
    skipped: int
    bad: int


@dataclass(frozen=True)
class MiningReport(LoadReport):
    """`read` counts every sentence of every article, and `dropped` those that each rule left out."""

    dropped: dict[str, int]


@dataclass(frozen=True)
class ReplaceReport(LoadReport):
    """`removed` counts what the source had in the graph, and its new files lack."""

    removed: int


@dataclass(frozen=True)
class RemoveReport:
    """Records taken out, and those that were not there. `missing` names the first of these."""

    removed: int
    skipped: int
    missing: list[str]


@dataclass(frozen=True)
class Run:
    id: str
    model: str
    status: str
    created: str
    settings: dict[str, Any]
    metrics: dict[str, float]
    report: dict[str, Any] = field(default_factory=dict)
    """How it differs from the run that was live: `data`, `vectors`, `moved` and `gate`."""


@dataclass(frozen=True)
class Job:
    """What holds the graph's lock."""

    command: str
    user: str
    host: str
    pid: int
    started: str


@dataclass(frozen=True)
class Backup:
    file: str
    bytes: int


@dataclass(frozen=True)
class Export:
    files: list[str]
    """The vectors, and then the keys if they are apart."""
    vectors: int
    dim: int


@dataclass(frozen=True)
class Status:
    running: bool
    bolt: str | None
    browser: str | None
    counts: dict[str, int] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    job: Job | None = None


@dataclass(frozen=True)
class Credentials:
    bolt: str
    browser: str | None
    username: str
    password: str = field(repr=False)
    database: str | None = None


@dataclass(frozen=True)
class Browsing:
    url: str
    password: str
    """How to get it."""
    commands: list[str]
    """To run in Browser, on the user's own server: they load the style and the guide."""


@dataclass(frozen=True)
class Demo:
    home: str
    browser: str | None
    entity: str
    nearest: list[Neighbour]
    query: str
    phrase: str
    senses: list[Sense]
    sentence: str
    completions: list[Completion]
