"""Completes sentences and answers questions with the live run of the completion model."""

import secrets
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sensegraph.completion import cloze
from sensegraph.core.array_cache import ArrayCache, Arrays
from sensegraph.core.batching import batches
from sensegraph.core.progress import log, progress
from sensegraph.core.records import Blank, Known, Route
from sensegraph.embeddings.path_ranker.inference import TABLES
from sensegraph.embeddings.path_ranker.predictor import Predictor, predictor_arrays
from sensegraph.embeddings.registry import completion_model, linking_model
from sensegraph.errors import NoVectorError, UsageError
from sensegraph.graph import lookup, nearest, paths, resolution, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.results import Completion, Entity, RelationPath, Run
from sensegraph.text import tokenizer
from sensegraph.text.gazetteer import Found

if TYPE_CHECKING:
    from sensegraph.linking.linker import Linker

NAME_BYTES = 200
"""About how many bytes of the cache an entity's names and their indexes take."""


class Completer:
    """Holds the live run open. It is valid while `runs.extent` stays the same.

    Threads may share it.
    """

    def __init__(self, database: Database, cache: ArrayCache) -> None:
        self.database, self.extent = database, runs.extent(database)
        self._runs, self._cache = runs.current(database), cache
        self.predictor = _predictor(database, self._runs, self.extent, cache)
        self._linker: Linker | None = None

    def complete(self, text: str, subject: str | None, k: int, use_paths: bool) -> list[Completion]:
        """Returns the `k` best entities for the blank. `text` must come from `cloze.with_blank`."""
        names = self.predictor.knowledge.names
        return self._fill(
            cloze.sentence_pattern(text, names, self._row(subject), subject or "", self._find), k, use_paths
        )

    def answer(self, question: str, topic: str | None, k: int, use_paths: bool) -> list[Completion]:
        """Returns the `k` best answers. `question` must come from `cloze.question`."""
        names = self.predictor.knowledge.names
        return self._fill(
            cloze.question_pattern(question, names, self._row(topic), topic or "", self._find), k, use_paths
        )

    def _find(self, text: str) -> list[Found]:
        """Returns the text's names. The linker is imported only if there are vectors for it to use."""
        names = self.predictor.knowledge.names
        if not runs.find(self._runs, linking_model(), "live"):
            return names.find(text)
        from sensegraph.completion import topic_entity

        if self._linker is None:
            run = runs.find(self._runs, "linker", "live")
            self._linker = topic_entity.open_linker(self.database, run, self._cache)
        return topic_entity.find(text, names, self.predictor.rows, self._linker)

    def _fill(self, blank: Blank, k: int, use_paths: bool) -> list[Completion]:
        """Returns the `k` best entities, each with a path from the known entity if `use_paths` finds one."""
        nearest.check_k(k)
        predictor, known = self.predictor, self._entity(blank.known)
        if not predictor.understands(blank.pattern):
            raise UsageError(
                f"Apart from the name of {known.title or known.name}, the text has no word that the model "
                "knows. Say what you ask in other words, or load sentences like yours and train again."
            )
        log.info("Known entity: %s (%s)", known.title or known.name, known.id)
        near = predictor.knowledge.paths(blank.known) if use_paths else None
        [scores], fits = predictor.scores([blank], [near] if near else None)
        best = predictor.best(scores, blank.known, k)
        entities = list(map(self._entity, best))
        routes: list[Route | None] = [None] * len(best)
        if near:
            routes = [predictor.reason(blank.known, row, near, fits) for row in best]
            pairs = [(known.id, entity.id) for entity in entities]
            unexplained = [pair for pair, route in zip(pairs, routes, strict=True) if not route]
            far = paths.shortest(self.database, unexplained, most=1)
            routes = [route or far.get(pair, [None])[0] for pair, route in zip(pairs, routes, strict=True)]
        return [
            Completion(**vars(entity), score=float(np.exp(scores[row])), path=route and self._path(route))
            for row, entity, route in zip(best, entities, routes, strict=True)
        ]

    def _row(self, name: str | None) -> int | None:
        """Returns the model's row for the entity that the user named, or None if they named none."""
        if name is None:
            return None
        entity = resolution.entity(self.database, name)
        if entity.id not in self.predictor.rows:
            model = completion_model().name
            raise NoVectorError(
                f'"{entity.title or entity.name}" had no facts or sentences when {model} was trained. '
                f"Load some, and run `sensegraph refresh {model}`."
            )
        return self.predictor.rows[entity.id]

    def _entity(self, row: int) -> Entity:
        known = self.predictor.knowledge.entities[row]
        return Entity(known.id, known.title, known.mid, known.name)

    def _path(self, route: Route) -> RelationPath:
        rows = self.predictor.rows
        return RelationPath(
            route.relations,
            [
                self._entity(rows[id]) if id in rows else resolution.entity(self.database, id)
                for id in route.entities
            ],
        )


def _predictor(database: Database, current: list[Run], extent: object, cache: ArrayCache) -> Predictor:
    """Loads the live run's predictor, or raises NoVectorError if no run was trained on sentences."""
    spec = completion_model()
    run = runs.find(current, spec.name, "live")
    if run is None or spec.predictor is None or "sentences" not in run.metrics:
        steps = (
            "Run" if streaming.counts(database)["sentences"] else "Add some with `load sentences`, and run"
        )
        raise NoVectorError(
            f"No model has been trained on sentences. {steps} `sensegraph train {spec.name}`."
        )

    def read() -> Arrays:
        stored = runs.read_state(database, run).checked()
        entities, width = (
            stored.shape("entity")[0],
            sum(stored.shape(each)[1] for each in TABLES if each in stored),
        )
        storage = cache.storage(entities * (4 * width + NAME_BYTES))
        state = runs.read_state(database, run, storage) if storage.on_disk else stored
        return predictor_arrays(state, _known(database, entities), storage)

    # The bookmark is read first, so that a write in the meantime leaves an entry that is never asked for.
    # The extent tells apart copies of one database, such as a restored backup, whose bookmarks may coincide.
    # Without a bookmark, nothing says that an entry is up to date, so none is used twice.
    key = lookup.bookmark(database) or secrets.token_hex(), extent, run.id, tokenizer.VERSION
    arrays = cache.get("completion", key, read, TABLES)
    return spec.predictor(arrays, run.settings, partial(paths.edges, database))


def _known(database: Database, expected: int) -> Iterator[Known]:
    with progress("read names", expected, " entities") as advance:
        for batch in batches(streaming.known(database), 1000):
            yield from batch
            advance(len(batch))
