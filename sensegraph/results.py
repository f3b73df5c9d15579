"""The objects that the public API returns. `--json` prints the same fields."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sensegraph.captions import path_line, step


@dataclass(frozen=True)
class Entity:
    """A thing in the graph, such as a person, a place or a film."""

    id: str
    """The unique id: its Freebase mid, or else `wiki:` and its title, or else the id it was loaded with."""
    title: str | None
    """Its Wikipedia title, if it has one."""
    mid: str | None
    """Its Freebase id, such as `/m/02mjmr`, if it has one."""
    name: str
    """A name to display: the name that was loaded for it, or else its title, or else its id."""

    @property
    def label(self) -> str:
        """What the shell and a path call the entity: its title, which tells namesakes apart, or its name."""
        return self.title or self.name


@dataclass(frozen=True)
class Neighbour(Entity):
    """An entity that `nearest`, `related` or `search` found. A word has its text as its `id` and `name`."""

    score: float
    """Higher is nearer. For `nearest`, it is the cosine or, in the "facts" space, 1 / (1 + distance²). For
    `related` and `search`, it lies between 0 and 1."""


class Neighbours(list[Neighbour]):
    """A list of neighbours that also says what was asked about.

    Attributes:
        entities: The entity that each name was taken for, with those of `minus` last.
        inferred: Whether one of them has no vector of its own, so that one was inferred for it.
        warnings: What else to know, such as that a name has a far more used sense.
    """

    def __init__(
        self,
        found: Iterable[Neighbour] = (),
        entities: Iterable[Entity] = (),
        inferred: bool = False,
        warnings: Iterable[str] = (),
    ) -> None:
        super().__init__(found)
        self.entities, self.inferred, self.warnings = list(entities), inferred, list(warnings)


@dataclass(frozen=True)
class NearestOfLine:
    """The answer of `nearest` for one name in a file."""

    line: int
    """The number of the name's line in the file, counted from 1."""
    query: str
    """The name as the file has it."""
    entity: Entity | None
    """The entity that the name was taken for, or None if there is an error."""
    inferred: bool
    """Whether the entity has no vector of its own, so that one was inferred for it."""
    neighbours: list[Neighbour]
    """The nearest entities, nearest first."""
    warnings: list[str]
    """What else to know, such as that the name has a far more used sense."""
    error: str | None
    """Why the name got no answer, or None if it got one."""


@dataclass(frozen=True)
class SharedNeighbour(Entity):
    """An entity to which links or facts join both of two entities."""

    relations: list[str]
    """The ids of the relations by which both lead to it, after a `^` where they are the facts' tails."""


@dataclass(frozen=True)
class Similarity:
    """How near two entities are, and what they have in common."""

    score: float
    """The score that `nearest` gives: the cosine or, in the "facts" space, 1 / (1 + distance²)."""
    space: str
    """The space in which they were compared."""
    a: Entity
    """The entity that the first name was taken for."""
    b: Entity
    """The entity that the second name was taken for."""
    inferred: bool
    """Whether either has no vector of its own, so that one was inferred for it."""
    linked: bool
    """Whether a link or a fact joins the two."""
    shared: list[SharedNeighbour]
    """Up to ten neighbours of both. Those of a shared fact come first, and then the least connected."""
    shared_count: int
    """How many neighbours they share in all."""


@dataclass(frozen=True)
class SimilarEdges:
    """The `SIMILAR_TO` edges that the graph holds for one space."""

    space: str
    """The space in which the entities were compared."""
    k: int
    """How many edges each entity gets, or 0 if they were deleted."""
    entities: int
    """How many entities have edges."""
    edges: int
    """How many edges there are."""


@dataclass(frozen=True)
class Sense(Entity):
    """An entity that a phrase can mean."""

    anchors: int
    """How many links in articles have this phrase as their text and point to this entity."""
    prior: float
    """The share of the phrase's links that point to this entity, from 0 to 1."""
    note: str | None = None
    """A warning if a redirect that is not loaded would probably merge this sense with another."""


@dataclass(frozen=True)
class RelationPath:
    """A chain of facts, or of facts and links, between two entities."""

    relations: list[str]
    """The relations' ids. `relations[i]` leads from `entities[i]` to `entities[i + 1]`.

    A relation that is followed backwards, from tail to head, starts with `^`. A link is `LINKS_TO`.
    """
    entities: list[Entity]
    """The entities along the path, including both ends."""

    def __str__(self) -> str:
        """Returns the path as the shell prints it, such as `Jaws (film) <-[film]- Steven Spielberg`."""
        return path_line([entity.label for entity in self.entities], map(step, self.relations))


@dataclass(frozen=True)
class Completion(Entity):
    """An entity that could fill the blank in a sentence, or answer a question."""

    score: float
    """The probability that this entity is a right answer. Several may be, and so may none."""
    path: RelationPath | None
    """The facts that lead here from the known entity, or None if there are none or paths are off."""


@dataclass(frozen=True)
class Reason:
    """A rule that predicts a fact, with a path in the graph to which it applies."""

    rule: str
    """The rule, such as `nationality(X, Y) ← born in(X, A), located in(A, Y)`."""
    confidence: float
    """`hits` / (`predictions` + 5), which is lower for a rule that was seldom tried."""
    hits: int
    """How many of the rule's predictions are facts in the graph."""
    predictions: int
    """How many facts the rule predicts. In a large relation, both counts are those of a sample."""
    path: RelationPath
    """The edges that lead from the fact's head to its tail."""

    def __str__(self) -> str:
        """Returns the path, the rule and how often it held, as a `PREDICTED` edge has them."""
        return f"{self.path}; {self.rule} held in {self.hits:,} of {self.predictions:,}"


@dataclass(frozen=True)
class Prediction(Entity):
    """The other end of a fact that `predict` found: the tail or, if only a tail was named, the head."""

    relation: str
    """The id of the fact's relation."""
    score: float
    """The probability that the fact is right. It is 1 for a known fact."""
    known: bool
    """Whether the graph holds the fact already."""
    reasons: list[Reason]
    """Up to three, the most confident first. There are none if the fact rests on vectors and counts alone."""


@dataclass(frozen=True)
class PredictionsOfLine:
    """The answer of `predict` for one line of a file."""

    line: int
    """The number of the line in the file, counted from 1."""
    head: str | None
    """The head as the file has it, or None if it is asked for."""
    relation: str | None
    """The relation as the file has it, or None if it is asked for."""
    tail: str | None
    """The tail as the file has it, or None if it is asked for."""
    predictions: list[Prediction]
    """The likeliest facts, likeliest first."""
    error: str | None
    """Why the line got no answer, or None if it got one."""


@dataclass(frozen=True)
class PredictedEdges:
    """The `PREDICTED` edges that the graph holds."""

    edges: int
    """How many there are, with those of earlier calls."""
    min_score: float | None
    """The score from which this call stored a prediction, or None if it deleted the edges."""


@dataclass(frozen=True)
class CheckedFact:
    """A stored fact that `check` doubts."""

    head: Entity
    """The fact's head."""
    relation: str
    """The id of its relation."""
    tail: Entity
    """Its tail."""
    score: float
    """The probability that it is right, judged by the rest of the graph, if one fact in 100 is wrong."""


@dataclass(frozen=True)
class Link(Entity):
    """A mention in a text, with the entity that it refers to."""

    start: int
    """The offset in the text at which the mention starts, in code points."""
    end: int
    """The offset just past the mention's end."""
    text: str
    """The mention as it is written in the text."""
    score: float
    """The linker's confidence, from 0 to 1."""


@dataclass(frozen=True)
class LinkedDocument:
    """The links that were found in one document of a file."""

    line: int
    """The number of the document's line in the file, counted from 1."""
    title: str | None
    """The document's title, if the file gives one."""
    links: list[Link]
    """The mentions in the document, with their entities."""


@dataclass(frozen=True)
class LoadReport:
    """What a load did."""

    read: int
    """How many records were read, including bad lines."""
    added: int
    """How many of them changed the graph."""
    skipped: int
    """How many did not, because they were already there, were filtered out or were bad."""
    bad: int
    """How many of the skipped records could not be parsed."""
    left_out: dict[str, int] = field(default_factory=dict, kw_only=True, compare=False)
    """How many things in the files made no record, such as comments or other languages' names, by reason."""
    merged: int = field(default=0, kw_only=True, compare=False)
    """How many ids this load made one entity with another id of the same source, by a title or a redirect."""
    warnings: list[str] = field(default_factory=list, kw_only=True, compare=False)
    """What was loaded as it is written but may not be meant, such as two ids that look the same."""


@dataclass(frozen=True)
class MiningReport(LoadReport):
    """What a load did that mined sentences from text. `read` counts every sentence of that text."""

    dropped: dict[str, int]
    """How many sentences each mining rule left out, by the rule's name."""


@dataclass(frozen=True)
class ReplaceReport(LoadReport):
    """What a load with `replace` did."""

    removed: int
    """How many records were removed because the source's new files no longer hold them."""


@dataclass(frozen=True)
class RemoveReport:
    """What a removal did."""

    removed: int
    """How many records were removed."""
    skipped: int
    """How many of the records to remove were not in the graph."""
    missing: list[str]
    """The names of the first 20 records that were not in the graph."""


@dataclass(frozen=True)
class StepEstimate:
    """What one command would take. Sizes are in bytes."""

    command: str
    """The command: "load", or "train" and a model's name."""
    seconds: float
    """Its time on this machine."""
    memory: int
    """Its peak memory, not counting the server's."""
    disk: int
    """What it adds to the store and to the home's cache."""
    temporary: int
    """What it needs on disk besides, only while it runs."""


@dataclass(frozen=True)
class DiskEstimate:
    """One disk that the commands would write to. Sizes are in bytes."""

    mount: str
    """The folder at which it is mounted."""
    needed: int
    """The most that the commands need on it at one time."""
    free: int
    """What is free on it now, less the reserve if it holds the managed server."""


@dataclass(frozen=True)
class Estimate:
    """What loading some files and training on them would take on this machine."""

    counts: dict[str, int]
    """How many records, links, facts, entities, tokens, distinct words and so on the files hold, if any."""
    vectors: dict[str, int]
    """How many vectors each space would get, by its name."""
    exact: bool
    """Whether the files were small enough to be read whole, so that `counts` is not extrapolated."""
    steps: list[StepEstimate]
    """The load, and then the training of each model that the files give data to."""
    cores: int
    """The cores of this machine, or of this container."""
    memory: int
    """Its memory, in bytes."""
    disks: list[DiskEstimate]
    """The disks of the home and of temporary files."""
    fits: bool
    """Whether all the steps fit in this machine's memory and on its disks."""
    problems: list[str]
    """What does not fit, and what would help."""
    notes: list[str]
    """What the estimate assumes, or is less sure of."""


@dataclass(frozen=True)
class Run:
    """One training of one model."""

    id: str
    """The unique id, made of the model's name, the time and a random suffix."""
    model: str
    """The name of the model that was trained."""
    status: str
    """Where the run is in its life.

    It goes from "storing" to "publishing" (its vectors are being written) to "live" (queries use it). The
    next run makes it "previous", which a rollback restores, and the one after that "retired". It is
    "rejected" if the quality gate kept it out, "undone" after it was rolled back, and "failed" if it was cut
    off while it was being stored.
    """
    created: str
    """When the run was recorded, in ISO 8601 and UTC."""
    settings: dict[str, Any]
    """The settings that it was trained with, by name."""
    metrics: dict[str, float]
    """What was measured during the run, by name."""
    report: dict[str, Any] = field(default_factory=dict)
    """The `command` that made the run, and how the run differs from the one that was live before it.

    `replaces` is that run's id, `data` counts the changes in the training data, `vectors` says how the
    vectors changed, `moved` lists the entities that moved most, and `gate` holds the quality gate's checks. A
    key is absent where it does not apply. If a refresh only put the live run's vectors back on data that was
    removed and loaded again, it returns that run with their number in `restored`.
    Other keys are sensegraph's own bookkeeping.
    """


@dataclass(frozen=True)
class Job:
    """A running command that holds the graph's lock, such as a training."""

    command: str
    """The name of the command."""
    user: str
    """The operating system's user who runs it."""
    host: str
    """The name of the machine that it runs on."""
    pid: int
    """Its process id on that machine."""
    started: str
    """When it started, in ISO 8601 and UTC."""


@dataclass(frozen=True)
class Backup:
    """A dump of the managed database."""

    file: str
    """The path of the dump."""
    bytes: int
    """Its size in bytes."""


@dataclass(frozen=True)
class Export:
    """The files that an export wrote."""

    files: list[str]
    """Their paths: the file of vectors, and then the file of keys if the format keeps them apart."""
    vectors: int
    """How many vectors were written."""
    dim: int
    """The number of dimensions of each vector."""


@dataclass(frozen=True)
class Status:
    """The state of the server and of the graph on it."""

    running: bool
    """Whether the server is running."""
    bolt: str | None
    """The address for drivers, or None if the managed server has never been started."""
    browser: str | None
    """The URL of Neo4j Browser, or None on your own server or before the first start."""
    counts: dict[str, int] = field(default_factory=dict)
    """How many entities, articles, links, facts and so on there are. It is empty if the server is stopped."""
    runs: list[Run] = field(default_factory=list)
    """The live runs, and any run that is being published or was cut off during that."""
    job: Job | None = None
    """The job that holds the graph's lock, if there is one."""
    behind: list[str] = field(default_factory=list)
    """The models whose data has been loaded or removed since their live run. `refresh` catches up."""
    problem: str | None = None
    """Why the managed server cannot say what the graph holds: it has failed and a restart did not help, or
    an import's indexes are not built yet."""
    lean: bool = False
    """Whether the graph was made with `load --lean`. It is false if the server is stopped."""


@dataclass(frozen=True)
class Credentials:
    """The address of a Neo4j server and the login for it."""

    bolt: str
    """The address for drivers, such as `bolt://127.0.0.1:7687`."""
    browser: str | None
    """The URL of Neo4j Browser, or None on your own server."""
    username: str
    """The name to log in with."""
    password: str = field(repr=False)
    """The password. It is left out of the `repr`."""
    database: str | None = None
    """The name of the database, or None for the server's default."""


@dataclass(frozen=True)
class Browsing:
    """What you need to explore the graph in Neo4j Browser."""

    url: str
    """The address to open."""
    password: str
    """A sentence that says where to find the password. It is not the password itself."""
    commands: list[str]
    """Commands to run in Browser to set up its style and the guide. The managed server needs none."""


@dataclass(frozen=True)
class Demo:
    """The answers to the demo's queries on a sample of Wikipedia."""

    home: str
    """The folder that holds the sample's database. Pass it as `home` to query the sample yourself."""
    browser: str | None
    """The URL of Neo4j Browser on the sample's server."""
    entity: str
    """The title of the entity whose neighbours were looked up."""
    nearest: list[Neighbour]
    """The entities nearest to `entity`."""
    query: str
    """The Cypher that finds `nearest`, ready to paste into Browser."""
    phrase: str
    """The phrase whose senses were looked up."""
    senses: list[Sense]
    """The entities that `phrase` can mean."""
    sentence: str
    """The sentence whose blank was filled."""
    completions: list[Completion]
    """The likeliest entities for the blank in `sentence`."""
