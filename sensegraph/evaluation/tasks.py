"""Reads an evaluation task's files, and scores the graph's vectors on them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from sensegraph.completion.completer import Completer
from sensegraph.core.progress import log
from sensegraph.core.records import Sentence, Triple
from sensegraph.core.spaces import Space
from sensegraph.embeddings import registry
from sensegraph.errors import InputError, NoVectorError, UsageError
from sensegraph.evaluation import TASKS
from sensegraph.evaluation.analogy import analogy
from sensegraph.evaluation.completion import CompletionEvaluator
from sensegraph.evaluation.relatedness import relatedness
from sensegraph.evaluation.triples import Numbered, link_prediction
from sensegraph.graph import lookup, streaming, vector_read
from sensegraph.graph.database import Database
from sensegraph.loaders import dispatch, eval_sets, sentences_jsonl
from sensegraph.loaders.files import InputFile
from sensegraph.text import patterns

T = TypeVar("T")


def evaluate(
    connect: Callable[[], Database],
    completer: Callable[[], Completer],
    task: str,
    paths: Sequence[Path],
    space: str | None,
    known: Sequence[Path],
    use_paths: bool,
) -> dict[str, float]:
    """Returns the metrics of any task but linking. It reads the files before it connects to the graph.

    `paths` are the files to score on. `Graph.evaluate` describes the tasks and the other options.
    """
    if task == "relatedness":
        scored = registry.space(space or "links", registry.entity_spaces())
        rankings = _read(paths, eval_sets.read_rankings)
        metrics = _relatedness(connect(), rankings, scored)
        model = scored.model
    elif task == "analogy":
        questions = _read(paths, eval_sets.read_analogies)
        metrics = analogy(vector_read.words(connect()), questions)
        model = registry.space("words").model
    elif task == "triples":
        test, others = _read(paths, _triples), _read(known, _triples)
        metrics = _link_prediction(connect(), test, others)
        model = registry.space("facts").model
    elif task in ("completion", "answers"):
        lines = _read(paths, lambda file: _sentences(file, task))
        metrics = _blanks(completer(), lines, task, use_paths)
        model = registry.completion_model().name
    else:
        raise UsageError(f'There is no task "{task}". Choose from {", ".join(TASKS)}.')
    if metrics.keys() == {"coverage"}:
        raise NoVectorError(
            f"Nothing in {', '.join(map(str, paths))} can be scored: the vectors are missing. "
            f"Load data that covers it, and run `sensegraph train {model}`."
        )
    return metrics


def _read(paths: Sequence[Path], reader: Callable[[InputFile], list[T]]) -> list[T]:
    cases = []
    for path in paths:
        if not (found := reader(file := InputFile(path))):
            raise InputError(f"{path} holds nothing to evaluate on.")
        for warning in file.warnings:
            log.warning("%s", warning)
        cases += found
    return cases


def _triples(file: InputFile) -> list[Triple]:
    return [record for record in dispatch.read("triples", file) if isinstance(record, Triple)]


def _sentences(file: InputFile, task: str) -> list[list[Sentence]]:
    """Returns each line's sentences. It refuses questions where the task wants sentences, and vice versa."""
    lines = list(sentences_jsonl.read_lines(file))
    if any(patterns.is_question(line[0].pattern) != (task == "answers") for line in lines):
        held, other = ("sentences", "completion") if task == "answers" else ("questions", "answers")
        raise InputError(f"{file.path} holds {held}. Score those with `evaluate {other}`.")
    return lines


def _blanks(
    completer: Completer, lines: list[list[Sentence]], task: str, use_paths: bool
) -> dict[str, float]:
    ids = lookup.unambiguous(
        completer.database, {key for line in lines for sentence in line for key in sentence[:2]}
    )
    rows = completer.predictor.rows
    evaluator = CompletionEvaluator(
        completer.predictor, {key: rows[id] for key, id in ids.items() if id in rows}, use_paths
    )
    return (
        evaluator.answers(lines) if task == "answers" else evaluator.completion([line[0] for line in lines])
    )


def _relatedness(database: Database, rankings: list[eval_sets.Ranking], space: Space) -> dict[str, float]:
    ids = lookup.unambiguous(
        database, {name for seed, candidates in rankings for name in (seed, *candidates)}
    )
    vectors = vector_read.entities(database, ids.values(), space)
    table = vectors.values if space.metric == "euclidean" else vectors.unit()
    named = {name: table[vectors.rows[id]] for name, id in ids.items() if id in vectors.rows}

    def similarity(seed: str, candidate: str) -> float:
        """Returns the negated distance, which orders unit vectors as the cosine does."""
        if seed in named and candidate in named:
            return -float(np.linalg.norm(named[seed] - named[candidate]))
        return np.nan

    return relatedness([np.array([similarity(seed, each) for each in others]) for seed, others in rankings])


def _link_prediction(database: Database, test: list[Triple], others: list[Triple]) -> dict[str, float]:
    """Scores the test triples, filtering out the graph's own facts and the `others`."""
    entities, relations = vector_read.facts(database)
    ids = lookup.unambiguous(database, {key for head, _, tail in (*test, *others) for key in (head, tail)})

    def numbered(triples: list[tuple[str, str, str]]) -> list[Numbered]:
        rows = entities.rows
        return [
            (rows[head], relations.rows[relation], rows[tail])
            for head, relation, tail in triples
            if head in rows and tail in rows and relation in relations.rows
        ]

    def identified(triples: list[Triple]) -> list[Numbered]:
        return numbered(
            [(ids.get(head, ""), relation, ids.get(tail, "")) for head, relation, tail in triples]
        )

    if not (covered := identified(test)):
        return {"coverage": 0}
    known = identified(others)
    for head, names, tails in streaming.facts(database):
        known += numbered([(head, relation, tail) for relation, tail in zip(names, tails, strict=True)])
    forward, inverse = np.split(relations.values, 2, axis=1)
    metrics = link_prediction(entities.values, forward, inverse, covered, known)
    return {**metrics, "coverage": len(covered) / len(test)}
