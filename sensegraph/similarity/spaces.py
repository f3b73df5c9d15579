"""Knows which spaces of a graph have vectors, and carries vectors from one of them into another."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from sensegraph.core import regression
from sensegraph.core.array_cache import ArrayCache, Arrays
from sensegraph.core.scoring import energy_matrix
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, Vectors, unit
from sensegraph.embeddings import registry
from sensegraph.errors import NoVectorError, ResizingError
from sensegraph.graph import lookup, runs, streaming, vector_read
from sensegraph.graph.database import Database
from sensegraph.graph.nearest import VectorIndex
from sensegraph.similarity import projection
from sensegraph.text import word_weights

_METRICS = {"Entity": "entities", "Sense": "senses", "Word": "words", "Relation": "relations"}


class TrainedSpaces:
    """The spaces of a graph as they are now. One serves a single command."""

    def __init__(self, database: Database, cache: ArrayCache) -> None:
        self.database, self.cache = database, cache
        self._runs = runs.current(database)

    def size(self, space: Space) -> int:
        """Returns about how many vectors a space has, as its model's runs recorded it."""
        metrics = (run.metrics for run in self._runs if run.model == space.model)
        counts = (each.get(_METRICS[space.label], each.get("entities", 1)) for each in metrics)
        return int(max(counts, default=0))

    def dim(self, space: Space) -> int:
        """Returns the length of a trained space's vectors."""
        dims = {int(run.settings["dim"]) for run in self._runs if run.model == space.model}
        if len(dims) > 1:
            raise ResizingError
        return dims.pop()

    @cached_property
    def of_entities(self) -> list[Space]:
        """The spaces in which entities have vectors."""
        return [space for space in registry.entity_spaces().values() if self.size(space)]

    @cached_property
    def language(self) -> str:
        return lookup.language(self.database)

    @cached_property
    def tokens(self) -> float:
        """How many words of text the word vectors were trained on."""
        return max((run.metrics.get("tokens", 0) for run in self._runs), default=0)

    def chosen(self, name: str | None, choices: Mapping[str, Space]) -> Space:
        """Returns the space that the user named or, if they named none, the first that has vectors."""
        if name is not None and name is not registry.DEFAULT_SPACE:
            return registry.space(name, choices)
        if self.of_entities:
            return self.of_entities[0]
        # Nothing is trained, so the choice only decides which model an error tells the user to train.
        counts, every = streaming.counts(self.database), registry.entity_spaces().values()
        trainable = (each for each in every if any(map(counts.get, registry.MODELS[each.model].needs)))
        return next(trainable, registry.space(registry.DEFAULT_SPACE))

    def check(self, space: Space) -> None:
        """Raises NoVectorError, with what to do about it, if a space has no vectors."""
        if not self.size(space):
            advice = vector_read.lack_of_text(self.database, space)
            others = " or ".join(f"--space {each.name}" for each in self.of_entities)
            raise NoVectorError(
                f"The {space.name} space has no vectors. "
                + (advice or f"Run `sensegraph train {space.model}`.")
                + (f" You can use {others} now." if others else "")
            )

    def index(self, space: Space) -> VectorIndex:
        """Returns the index of a space that has vectors, or raises NoVectorError if it is not ready."""
        return VectorIndex(self.database, space, self._index_states)

    @cached_property
    def _index_states(self) -> dict[str, str]:
        return {name: state for name, state, _ in self.database.rows("schema/vector_indexes")}

    def of_words(self, texts: Sequence[Sequence[str]]) -> Array:
        """Returns the direction in the text space of each list of words, or zeros if none has a vector."""
        space = registry.space("words")
        words = vector_read.words(self.database, (word for text in texts for word in text))
        found = np.zeros((len(texts), self.dim(space)), np.float32)
        if words.keys:
            assert words.counts is not None
            table = (
                self.checked(words, space).unit() * word_weights.by_rarity(words.counts, self.tokens)[:, None]
            )
            for row, text in zip(found, texts, strict=True):
                row += table[[words.rows[word] for word in text if word in words.rows]].sum(axis=0)
        return unit(found)

    def stored(self, ids: Iterable[str], space: Space) -> Vectors:
        """Returns the vectors of those of the entities that have one of their own."""
        return self.checked(vector_read.entities(self.database, ids, space), space)

    def checked(self, vectors: Vectors, space: Space) -> Vectors:
        """Returns the vectors if they have the space's dimension. An empty table is given that dimension."""
        if not vectors.keys:
            return Vectors([], np.empty((0, self.dim(space) if self.size(space) else 0), np.float32))
        if vectors.dim != self.dim(space):
            raise ResizingError
        return vectors

    def projected(self, vectors: Array, source: Space, target: Space) -> Array:
        """Returns where vectors of one space belong in another. A row is zero where that is not known."""
        if source == target:
            return vectors
        is_known = vectors.any(axis=1, keepdims=True)
        if not is_known.any() or not len((fitted := self._projection(source, target))["weights"]):
            return np.zeros((len(vectors), self.dim(target)), np.float32)
        placed: Array = projection.apply(fitted, vectors) * is_known
        return placed

    def _projection(self, source: Space, target: Space) -> Arrays:
        def fit() -> Arrays:
            sources, targets = vector_read.pairs(self.database, source, target, regression.SAMPLE)
            if not len(sources):
                return {"weights": np.empty(0, np.float32)}
            if (sources.shape[1], targets.shape[1]) != (self.dim(source), self.dim(target)):
                raise ResizingError
            return projection.fit(sources, targets, source, target)

        key = [(run.id, run.status) for run in self._runs if run.model in (source.model, target.model)]
        return self.cache.get(f"projection.{source.name}.{target.name}", key, fit)


def comparable(vectors: Array, space: Space) -> Array:
    """Returns vectors as they are added up and compared: at length 1, if the space compares cosines."""
    return unit(vectors) if space.metric == "cosine" else vectors


def scores(queries: Array, table: Array, space: Space) -> Array:
    """Returns the score that `nearest` gives each pair of `comparable` vectors, as [query, row]."""
    found: Array = (
        queries @ table.T if space.metric == "cosine" else 1 / (1 + 2 * energy_matrix(queries, table).clip(0))
    )
    return found
