"""Reads an evaluation task's files, and scores the graph's vectors on them."""

from collections.abc import Callable, Container, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from sensegraph.completion.completer import Completer
from sensegraph.core.progress import log
from sensegraph.core.records import Sentence, Triple
from sensegraph.core.spaces import Space
from sensegraph.embeddings import registry
from sensegraph.errors import InputError, NoVectorError, ResizingError, UsageError
from sensegraph.evaluation import TASKS
from sensegraph.evaluation.analogy import analogy, spellings
from sensegraph.evaluation.completion import CompletionEvaluator
from sensegraph.evaluation.relatedness import relatedness
from sensegraph.evaluation.triples import Numbered, link_prediction
from sensegraph.graph import known_facts, lookup, vector_read
from sensegraph.graph.database import Database
from sensegraph.loaders import dispatch, eval_sets, sentences_jsonl
from sensegraph.loaders.files import InputFile
from sensegraph.similarity import inference
from sensegraph.similarity.spaces import TrainedSpaces, comparable
from sensegraph.text import patterns

T = TypeVar("T")


def evaluate(
    connect: Callable[[], Database],
    completer: Callable[[], Completer],
    trained: Callable[[], TrainedSpaces],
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
        registry.space(space or registry.DEFAULT_SPACE, registry.entity_spaces())
        rankings = _read(paths, eval_sets.read_rankings)
        scored = (spaces := trained()).chosen(space, registry.entity_spaces())
        metrics = _relatedness(spaces, rankings, scored)
    elif task == "analogy":
        questions = _read(paths, eval_sets.read_analogies)
        words = vector_read.words(database := connect(), spellings(questions))
        metrics = analogy(words, questions, vector_read.word_chunks(database, words.dim))
        scored = registry.space("words")
    elif task == "triples":
        test, others = read_triples(paths), read_triples(known)
        metrics = _link_prediction(connect(), test, others)
        scored = registry.space("facts")
    elif task in ("completion", "answers"):
        lines = _read(paths, lambda file: _sentences(file, task))
        metrics = _blanks(completer(), lines, task, use_paths)
        scored = registry.completion_model().spaces[0]
    else:
        raise UsageError(f'There is no task "{task}". Choose from {", ".join(TASKS)}.')
    if metrics.keys() == {"coverage"}:
        advice = vector_read.lack_of_text(connect(), scored)
        raise NoVectorError(
            f"Nothing in {', '.join(map(str, paths))} can be scored: the vectors are missing. "
            + (advice or f"Load data that covers it, and run `sensegraph train {scored.model}`.")
        )
    return metrics


def read_triples(paths: Sequence[Path], purpose: str = "evaluate") -> list[Triple]:
    """Reads files as `load triples` does. The purpose completes the message for a file that has none."""
    return _read(paths, _triples, purpose)


def _read(
    paths: Sequence[Path], reader: Callable[[InputFile], list[T]], purpose: str = "evaluate"
) -> list[T]:
    cases = []
    for path in paths:
        if not (found := reader(file := InputFile(path))):
            raise InputError(f"{path} holds nothing to {purpose} on.")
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
        completer.scorer, {key: rows[id] for key, id in ids.items() if id in rows}, use_paths
    )
    return (
        evaluator.answers(lines) if task == "answers" else evaluator.completion([line[0] for line in lines])
    )


def _relatedness(spaces: TrainedSpaces, rankings: list[eval_sets.Ranking], space: Space) -> dict[str, float]:
    """Scores the stored vectors and then, under the prefix `inferred_`, those with inferred ones added."""
    ids = lookup.unambiguous(
        spaces.database, {name for seed, candidates in rankings for name in (seed, *candidates)}
    )
    vectors, inferred = inference.own_or_inferred(spaces, sorted(ids.values()), space)
    table = comparable(vectors.values, space)

    def metrics(usable: Container[str]) -> dict[str, float]:
        named = {name: table[vectors.rows[id]] for name, id in ids.items() if id in usable}

        def similarity(seed: str, candidate: str) -> float:
            """Returns the negated distance, which orders unit vectors as the cosine does."""
            if seed in named and candidate in named:
                return -float(np.linalg.norm(named[seed] - named[candidate]))
            return np.nan

        return relatedness([np.array([similarity(seed, each) for each in rest]) for seed, rest in rankings])

    stored, both = metrics(vectors.rows.keys() - inferred), metrics(vectors.rows)
    return stored if len(both) == 1 else stored | {f"inferred_{name}": value for name, value in both.items()}


def _link_prediction(database: Database, test: list[Triple], others: list[Triple]) -> dict[str, float]:
    """Scores the test triples, filtering out the graph's own facts and the `others`."""
    relations = vector_read.relations(database)
    # A further triple matters only if it shares its relation with a test triple.
    tested = {relation for _, relation, _ in test} & relations.rows.keys()
    others = [each for each in others if each.relation in tested]
    ids = lookup.unambiguous(database, {key for head, _, tail in (*test, *others) for key in (head, tail)})
    named = [(ids[head], name, ids[tail]) for head, name, tail in test if head in ids and tail in ids]
    nodes = known_facts.nodes(database, set(ids.values()))
    needed = (id for head, _, tail in named for id in (head, tail) if id in nodes)
    entities = vector_read.entities(database, needed, registry.space("facts"))
    covered = [each for each in named if each[1] in tested and entities.rows.keys() >= set(each[::2])]
    if not covered:
        return {"coverage": 0}
    if 2 * entities.dim != relations.dim:
        raise ResizingError

    def numbered(triples: Iterable[tuple[str, str, str]]) -> list[Numbered]:
        return [
            (nodes[head], relations.rows[name], nodes[tail])
            for head, name, tail in triples
            if head in nodes and tail in nodes
        ]

    listed = numbered((ids.get(head, ""), name, ids.get(tail, "")) for head, name, tail in others)
    stored = known_facts.beside(database, covered, nodes, relations.rows)
    forward, inverse = np.split(relations.values, 2, axis=1)
    metrics = link_prediction(
        dict(zip(map(nodes.__getitem__, entities.keys), entities.values, strict=True)),
        forward,
        inverse,
        numbered(covered),
        np.concatenate([stored, np.array(listed, np.int64).reshape(-1, 3)]),
        vector_read.fact_chunks(database, entities.dim),
    )
    return {**metrics, "coverage": len(covered) / len(test)}
