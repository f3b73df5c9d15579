"""Keeps the `PREDICTED` edges that were asked for.

A request is stored before its edges, and names their run only once all are written. So whichever job comes
next can tell that they are outdated or were cut off, and writes them again.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from sensegraph.captions import relation_name
from sensegraph.core.array_cache import ArrayCache
from sensegraph.core.batching import batches
from sensegraph.core.progress import log, progress
from sensegraph.core.records import Question
from sensegraph.embeddings.registry import fact_model
from sensegraph.errors import NoVectorError
from sensegraph.graph import predictions
from sensegraph.graph.database import Database
from sensegraph.graph.predictions import Request
from sensegraph.prediction import answers
from sensegraph.prediction.live_model import LiveModel
from sensegraph.results import PredictedEdges


def add(model: LiveModel, request: Request) -> PredictedEdges:
    """Writes the edges of a request, and keeps those of the earlier ones. The caller holds the lease."""
    database, earlier = model.database, predictions.requests(model.database)
    predictions.record(database, request)
    if all(each.run == model.status.run and each.questions != request.questions for each in earlier):
        predictions.write_edges(database, _rows(model, request), _now())
        predictions.mark(database, model.status.run)
    else:
        _rewrite(model)
    return PredictedEdges(predictions.count_edges(database), request.min_score)


def drop(database: Database) -> PredictedEdges:
    """Deletes all the edges and the requests."""
    predictions.mark(database, None)
    predictions.delete_edges(database, "")
    predictions.forget(database)
    return PredictedEdges(0, None)


def follow(database: Database, cache: ArrayCache) -> None:
    """Brings the edges up to date with the live run. The caller holds the lease."""
    if not (requests := predictions.requests(database)):
        return
    live = predictions.live(database, fact_model())
    if all(each.run == (run := live.run if live else "") for each in requests):
        return
    log.info("Updating the PREDICTED edges")
    try:
        model = LiveModel.open(database, cache)
    except NoVectorError:
        predictions.delete_edges(database, "")
        predictions.mark(database, run)
    else:
        _rewrite(model)


def _rewrite(model: LiveModel) -> None:
    database, written = model.database, _now()
    predictions.mark(database, None)
    # Where two requests predict one fact, the one that names the relation comes last, and its score stays.
    for request in sorted(predictions.requests(database), key=lambda each: each.questions is not None):
        predictions.write_edges(database, _rows(model, request), written)
    predictions.delete_edges(database, written)
    predictions.mark(database, model.status.run)


def _rows(model: LiveModel, request: Request) -> Iterator[dict[str, Any]]:
    """Yields the properties of a request's edges."""
    options, ids = answers.Options(request.k, False, request.min_score), model.ranker.entities
    asked = (Question(id, (), None) for id in ids) if request.questions is None else request.questions
    with progress("predict", len(ids if request.questions is None else request.questions)) as advance:
        for batch in batches(asked, answers.batch_size(options)):
            today = _with_todays_ids(model, batch)
            for question, found in zip(today, answers.answers(model, today, options), strict=True):
                for each in found:
                    ends = question.head or question.tail, each.id
                    head, tail = ends if question.head else ends[::-1]
                    fact = {"head": head, "relation": each.relation, "tail": tail}
                    shown = {"name": relation_name(each.relation), "reasons": list(map(str, each.reasons))}
                    yield fact | shown | {"score": each.score}
            advance(len(batch))


def _with_todays_ids(model: LiveModel, asked: Sequence[Question]) -> list[Question]:
    """Follows the entities that were merged since a request was made, and leaves out those that are gone."""
    entities = model.described(id for each in asked for id in each[::2] if isinstance(id, str))
    return [
        Question(head and entities[head].id, relations, tail and entities[tail].id)
        for head, relations, tail in asked
        if all(id in entities for id in (head, tail) if id)
    ]


def _now() -> str:
    return datetime.now(UTC).isoformat()
