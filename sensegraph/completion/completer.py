"""Completes sentences and answers questions with the live run of the completion model."""

from typing import TYPE_CHECKING, Any

import numpy as np

from sensegraph.completion import cloze
from sensegraph.completion.live_run import open_scorer
from sensegraph.completion.request import Request
from sensegraph.core.array_cache import ArrayCache
from sensegraph.core.progress import log
from sensegraph.core.records import Blank, Route
from sensegraph.embeddings.registry import completion_model, fact_model, linking_model
from sensegraph.errors import NoVectorError
from sensegraph.graph import paths, resolution, runs
from sensegraph.graph.database import Database
from sensegraph.results import Completion, Entity, RelationPath
from sensegraph.text.gazetteer import Found

if TYPE_CHECKING:
    from sensegraph.linking.linker import Linker

SURE = 0.95
"""If the text asks for a relation of the first choice of known entity this surely, no other is tried."""


class Completer:
    """Holds the live run open. Threads may share it."""

    def __init__(self, database: Database, cache: ArrayCache) -> None:
        self.database, self.extent = database, runs.extent(database)
        self._runs, self._cache = runs.current(database), cache
        self.scorer = open_scorer(database, self._runs, self.extent, cache)
        self.predictor = self.scorer.predictor
        self._linker: Linker | None = None

    def is_current(self) -> bool:
        """Says whether the runs that it uses are still live, and the graph has its entities and facts."""
        return _used(runs.extent(self.database)) == _used(self.extent)

    def complete(self, text: str, subject: str | None, request: Request) -> list[Completion]:
        """Returns the best entities for the blank. `text` must come from `cloze.with_blank`."""
        names = self.predictor.knowledge.names
        options = cloze.sentence_blanks(text, names, self._row(subject), subject or "", self._find)
        return self._fill(self._likeliest(options), request)

    def answer(self, question: str, topic: str | None, request: Request) -> list[Completion]:
        """Returns the best answers. `question` must come from `cloze.question`."""
        names = self.predictor.knowledge.names
        options = cloze.question_blanks(question, names, self._row(topic), topic or "", self._find)
        return self._fill(self._likeliest(options), request)

    def _likeliest(self, options: list[cloze.Option]) -> Blank:
        """Returns the blank whose known entity is of the kind that the text asks about.

        Whether the entity has the fact plays no part, so that a namesake does not answer in its place.
        """
        if len(options) == 1:
            return options[0].blank
        values: list[float] = []
        for blank, prior in options:
            chance = float(self.scorer.choice(blank).chances.sum())
            if not values and chance >= SURE:
                return blank
            values.append(prior / max(1 - chance, 1e-4) ** 0.5)
        return options[int(np.argmax(values))].blank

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

    def _fill(self, blank: Blank, request: Request) -> list[Completion]:
        """Returns the best entities, each with a path from the known entity if one is wanted and found."""
        predictor, known = self.predictor, self._entity(blank.known)
        log.info("Known entity: %s (%s)", known.label, known.id)
        near = predictor.knowledge.paths(blank.known) if request.paths else None
        scores, fits = self.scorer(blank, near)
        best = predictor.best(scores, blank.known, request.k)
        best = [row for row in best if float(np.exp(scores[row])) >= request.min_score]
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
                f'"{entity.label}" had no facts or sentences when {model} was trained. '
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


def _used(extent: tuple[Any, ...]) -> tuple[Any, ...]:
    """Returns the part of `runs.extent` that a completer rests on. Opening another takes seconds."""
    every, *counts = extent
    return [run for run in every if run.endswith("live") and not run.startswith(f"{fact_model()}-")], *counts
