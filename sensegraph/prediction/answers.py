"""Answers questions about missing facts, each prediction with its probability and its reasons."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sensegraph.captions import BACKWARD
from sensegraph.core.batching import batches
from sensegraph.core.disk_array import Array
from sensegraph.core.progress import log, progress
from sensegraph.core.records import Question, Route, Triple
from sensegraph.errors import SensegraphError
from sensegraph.graph import predictions
from sensegraph.prediction import questions
from sensegraph.prediction.live_model import LiveModel
from sensegraph.results import Entity, Prediction, PredictionsOfLine, Reason, RelationPath

if TYPE_CHECKING:
    from sensegraph.embeddings.fact_ranker.explanations import Explanation

QUESTIONS_AT_ONCE, RESULTS_AT_ONCE = 256, 5000
SPARE = 20
"""If the run is behind the graph, this many more are ranked, since some may have been loaded or removed."""


class Options(NamedTuple):
    k: int
    known: bool
    min_score: float


class _Found(NamedTuple):
    """A fact with the run's ids, or a known one with today's."""

    fact: Triple
    score: float
    known: bool
    explanations: list["Explanation"]


def answers(model: LiveModel, asked: Sequence[Question], options: Options) -> list[list[Prediction]]:
    """Returns the predictions for each question, the likeliest first."""
    found = _ranked(model, asked, options._replace(k=options.k + SPARE * model.is_behind))
    if options.known:
        found = [_known(model, each, options.k) + own for each, own in zip(asked, found, strict=True)]
    every = [each for own in found for each in own]
    reasons = [reason for each in every for reason in each.explanations]
    entities = model.described(
        [
            *(id for each in every for id in each.fact[::2]),
            *(id for each in reasons for id in each.path.entities),
        ]
    )

    def today(triple: Triple) -> Triple:
        head, tail = (entities[id].id if id in entities else "" for id in triple[::2])
        return Triple(head, triple.relation, tail)

    stored = None
    if model.is_behind:
        edges = (edge for each in reasons for edge in _edges(each.path))
        stored = predictions.stored(model.database, map(today, [*(each.fact for each in every), *edges]))

    def is_real(path: Route) -> bool:
        is_stored = stored is None or all(today(edge) in stored for edge in _edges(path))
        return is_stored and all(id in entities for id in path.entities)

    def made(question: Question, own: list[_Found]) -> Iterator[Prediction]:
        for fact, score, known, explanations in own:
            if all(id in entities for id in fact[::2]) and (known or not stored or today(fact) not in stored):
                real = [_reason(each, entities) for each in explanations if is_real(each.path)]
                entity = entities[fact.tail if question.head else fact.head]
                yield Prediction(
                    **vars(entity), relation=fact.relation, score=score, known=known, reasons=real
                )

    return [list(islice(made(*pair), options.k)) for pair in zip(asked, found, strict=True)]


def of_lines(
    model: LiveModel, lines: Sequence[tuple[int, questions.Named]], options: Options
) -> Iterator[PredictionsOfLine]:
    """Yields the predictions, or the error, for each line of a file."""
    failed = 0
    with progress("predict", len(lines), " lines") as advance:
        for batch in batches(lines, batch_size(options)):
            asked = questions.questions(model, [named for _, named in batch])
            found = iter(answers(model, [each for each in asked if isinstance(each, Question)], options))
            for (number, named), each in zip(batch, asked, strict=True):
                error = str(each) if isinstance(each, SensegraphError) else None
                failed += error is not None
                yield PredictionsOfLine(number, *named, [] if error else next(found), error)
            advance(len(batch))
    if failed:
        log.warning("%s of %s lines got no answer. Each has its error.", f"{failed:,}", f"{len(lines):,}")


def batch_size(options: Options) -> int:
    return min(QUESTIONS_AT_ONCE, RESULTS_AT_ONCE // options.k)


def _ranked(model: LiveModel, asked: Sequence[Question], options: Options) -> list[list[_Found]]:
    """Returns each question's best facts among those that the run's graph lacked."""
    found: list[list[_Found]] = [[] for _ in asked]
    for is_named in (True, False):
        places = [at for at, each in enumerate(asked) if bool(each.relations) == is_named]
        planned = [_queries(model, asked[at]) for at in places]
        queries = np.concatenate([np.empty((0, 3), np.int32), *planned])
        scored = model.ranker.scored(queries[:, :2], is_named, queries[:, 2:])
        for at, own in zip(places, planned, strict=True):
            found[at] = _best(model, own, list(islice(scored, len(own))), is_named, options)
    return found


def _queries(model: LiveModel, question: Question) -> Array:
    """Returns rows of [given entity, relation with its direction, the only answer to score or −1]."""
    head, names, tail = question
    ranker, backward = model.ranker, head is None
    given, answer = model.number(str(head or tail)), model.number(tail) if head and tail else -1
    if given < 0 or (head and tail and answer < 0):
        return np.empty((0, 3), np.int32)
    if names:
        relations = [
            2 * model.relation_numbers[id] + backward for id in names if id in model.relation_numbers
        ]
    else:
        relations = ranker.likely_relations(given, backward).tolist()
        if answer >= 0:
            of_tail = set((ranker.likely_relations(answer, True) ^ 1).tolist())
            relations = sorted(of_tail.intersection(relations) or of_tail.union(relations))
    rows = [
        (given, each, answer) for each in relations if answer < 0 or answer not in ranker.known(given, each)
    ]
    return np.array(rows, np.int32).reshape(-1, 3)


def _best(
    model: LiveModel, queries: Array, scored: list[tuple[Array, Array]], is_named: bool, options: Options
) -> list[_Found]:
    if not scored:
        return []
    is_pair = queries[0, 2] >= 0
    scored = [(candidates[:1], scores[:1]) for candidates, scores in scored] if is_pair else scored
    candidates, scores = map(np.concatenate, zip(*scored, strict=True))
    query_of = np.repeat(np.arange(len(queries)), [len(each) for each, _ in scored])
    if is_pair and not is_named:
        # To ask for the relation is to say that one is as likely to be missing as not.
        scores = np.maximum(scores, scores / (scores.sum() + model.ranker.chance(*queries[0, ::2])))
    found, ranker = [], model.ranker
    for at in np.lexsort((candidates, -scores))[: options.k].tolist():
        if scores[at] < options.min_score:
            break
        (given, asked, _), answer = queries[query_of[at]].tolist(), int(candidates[at])
        head, tail = (answer, given) if asked % 2 else (given, answer)
        fact = Triple(ranker.entities[head], ranker.relations[asked // 2], ranker.entities[tail])
        found.append(
            _Found(fact, float(scores[at]), False, ranker.explainer.explanations(given, asked, answer))
        )
    return found


def _known(model: LiveModel, question: Question, k: int) -> list[_Found]:
    """Returns the facts that the graph holds today, with the reasons that they would have had."""
    found = []
    for fact in predictions.known(model.database, question, k):
        head, tail = model.number(fact.head), model.number(fact.tail)
        relation = model.relation_numbers.get(fact.relation, -1)
        is_unseen = min(head, relation, tail) < 0
        explanations = [] if is_unseen else model.ranker.explainer.explanations(head, 2 * relation, tail)
        found.append(_Found(fact, 1.0, True, explanations))
    return found


def _edges(path: Route) -> Iterator[Triple]:
    for step, (start, end) in zip(path.relations, pairwise(path.entities), strict=True):
        id = step.removeprefix(BACKWARD)
        yield Triple(start, id, end) if id == step else Triple(end, id, start)


def _reason(explanation: "Explanation", entities: Mapping[str, Entity]) -> Reason:
    rule, path = explanation
    along = [entities[id] for id in path.entities]
    text = rule.text({id: entity.label for id, entity in zip(path.entities, along, strict=True)})
    return Reason(text, rule.confidence, rule.hits, rule.predictions, RelationPath(path.relations, along))
