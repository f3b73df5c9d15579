"""What a model tells the rest of sensegraph about itself, and what it is given in return.

A model never sees the database. It reads records from a `Feed` and returns tables of vectors. Locking,
checkpoints, the gate, storing, write-back and rollback are the same for every model.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from sensegraph.core.disk_array import AnyArray
from sensegraph.core.edge_list import EdgeList
from sensegraph.core.memory import Footprint
from sensegraph.core.records import Edges, Facts, Known, Outlinks, Route, Sentence, Triple
from sensegraph.core.spaces import Space
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.core.vectors import Array, EmbeddingTable
from sensegraph.embeddings.distributed.group import ProcessGroup
from sensegraph.embeddings.settings import VectorSettings
from sensegraph.embeddings.warm_start import Checkpoints, LiveRun

if TYPE_CHECKING:
    from sensegraph.embeddings.path_ranker.predictor import Predictor
    from sensegraph.text.segments import TokenizedArticle

DataKind = Literal["articles", "links", "facts", "sentences"]
Tables = Mapping[str, EmbeddingTable]
"""A table for each of a model's spaces, under its label and property, such as `Entity.embedding`."""
S = TypeVar("S", bound=VectorSettings)


class Feed(Protocol):
    """Streams the graph to a model.

    Among several ranks, the first four methods give each rank its own share. The methods that return a list
    or a mapping give all ranks the same, and so all ranks must call them together. The links and the facts
    may come as an `EdgeList`, which `EdgeList.of` takes over without reading them again.
    """

    def articles(self) -> Iterable["TokenizedArticle"]:
        """Yields the articles as tokens, in order of title."""

    def outlinks(self) -> Iterable[Outlinks]:
        """Yields each entity that has outlinks, with their targets."""

    def facts(self) -> Iterable[Facts]:
        """Yields each entity that is the head of facts, with their relations and tails."""

    def sentences(self) -> Iterator[Sentence]:
        """Yields the sentences and the questions."""

    def known_entities(self) -> Iterator[Known]:
        """Yields the names of every entity that has facts or sentences."""

    def shortest_paths(self, pairs: Sequence[tuple[str, str]]) -> Mapping[tuple[str, str], list[Route]]:
        """Returns some of the shortest relation paths of each pair of entities that has any."""

    def held_out_articles(self) -> list[str]:
        """Returns the entities of the articles that are set aside for the linker and the gate."""

    def held_out_links(self, most: int) -> Iterator[Outlinks]:
        """Yields the outlinks of at most that many held-out articles."""

    def changed_articles(self) -> list[str]:
        """Returns the entities whose articles the live run did not train on as they are now."""


class TrainingContext(NamedTuple):
    """Everything that a trainer is given besides its settings."""

    feed: Feed
    live: LiveRun | None
    """The run to warm-start from or to rotate onto, if there is one of the same dimension."""
    gated: bool
    """Whether the result will be compared with the live run, so that the trainer may hold data out."""
    checkpoints: Checkpoints | None
    """Where to save and resume progress. Only rank 0 has checkpoints."""
    ranks: ProcessGroup
    cache: Path
    """A folder for temporary files. It may not exist yet."""
    storage: Storage = IN_MEMORY
    """Where to keep large arrays. Those in the live run's state may be on disk too."""
    valid: Sequence[Triple] | None = None
    """The validation facts that the user gave, with the ids of their entities."""


@dataclass(frozen=True)
class Trained:
    """What a trainer returns."""

    vectors: Tables
    """The vectors to publish. They must be exactly what `ModelSpec.vectors` makes of the state."""
    state: dict[str, AnyArray]
    """The arrays to store with the run, from which it can be published again or trained further."""
    metrics: dict[str, float]


class Baseline(NamedTuple):
    """The live run, as the gate compares a new run with it. Its tables are keyed by today's entity ids."""

    vectors: Tables
    metrics: Mapping[str, float]
    run: LiveRun | None = None
    """Its state, unless it was trained on no data."""


class GateScores(NamedTuple):
    """The scores of the live run and of the new run on the same cases. A higher score is better."""

    live: Array
    new: Array
    held_out: bool
    """Whether neither run was trained on the cases."""


StateUpgrade = Callable[[Mapping[str, AnyArray], Mapping[str, Any], Feed], Mapping[str, AnyArray]]
PredictorLoader = Callable[
    [Mapping[str, AnyArray], Mapping[str, Any], Callable[[Sequence[str]], list[Edges]]],
    "Predictor",
]


class VectorTrainer(NamedTuple):
    """What one model offers another that needs TransE vectors of its own."""

    train: Callable[[EdgeList[Facts], VectorSettings, TrainingContext], dict[str, AnyArray]]
    """Returns a lean state, whose `entities` and `relations` are sorted and whose tables are `entity` and
    `relation`. It starts from the context's live run if that is warm."""
    footprint: Callable[[Mapping[str, int], VectorSettings, bool], Footprint]


@dataclass(frozen=True)
class ModelSpec(Generic[S]):
    """One entry of the registry.

    Every command imports it, so the module that defines it must import PyTorch, Numba and gensim only
    inside its functions.
    """

    name: str
    """What users pass to `train`, `refresh`, `runs` and `rollback`."""
    settings: type[S]
    needs: tuple[DataKind, ...]
    """The model is trained when the graph holds at least one of these kinds of data."""
    spaces: tuple[Space, ...]
    train: Callable[[TrainingContext, S], Trained]
    vectors: Callable[[Mapping[str, AnyArray]], Tables]
    """Makes the published vectors from a stored state. A rollback relies on it giving the same each time."""
    gate: Callable[[Feed, Baseline, Trained], Mapping[str, GateScores] | None]
    """Scores both runs, for each space by its name. It returns None if the two cannot be compared."""
    rotation_invariant: bool
    """Whether rotating all vectors keeps the model's scores. If it does, a run from scratch is given the
    live run too, and the trainer rotates its result onto it, so that old and new vectors stay comparable."""
    trainer: str | None = None
    """The module that `train` imports, if that is slow. A job imports it while it waits for the server."""
    also_reads: tuple[DataKind, ...] = ()
    """Further kinds of data that the model uses if they are there. A change to them calls for a refresh."""
    footprint: Callable[[Mapping[str, int], S, bool], Footprint] | None = None
    """Says how much a job needs, given what `counts.cypher` counts, the settings, and whether there is a live
    run. A model without it always gets its arrays in memory."""
    can_shard: Callable[[S], bool] | None = None
    """Says whether, with these settings, several ranks that are given a storage on disk divide the tables
    among them. Otherwise each rank holds the whole model in memory."""
    upgrade_state: StateUpgrade | None = None
    """Given a state and its run's settings, adds what `vectors` needs and an older release did not store."""
    predictor: PredictorLoader | None = None
    """For a model that fills blanks: makes its `Predictor` from a run's `predictor_arrays`, that run's
    settings and a function that reads entities' facts."""
    ranks_facts: bool = False
    """Whether the model's state is that of a `FactRanker`. Such a model takes validation facts, and its rules
    are written back. It is trained by rank 0 alone, and a job for all models goes on without it if it does
    not fit into the memory cap."""
