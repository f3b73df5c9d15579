"""The methods of `Graph` that predict missing facts, and check the stored ones."""

from collections.abc import Iterator
from typing import Literal, overload

from sensegraph.api.arguments import FilePath, as_names, as_paths
from sensegraph.api.base import GraphBase
from sensegraph.core.checks import check_count, check_fraction
from sensegraph.core.progress import log
from sensegraph.core.records import Question
from sensegraph.errors import InputError, UsageError
from sensegraph.graph import lease
from sensegraph.graph.nearest import check_k
from sensegraph.graph.predictions import Request
from sensegraph.prediction import MAX_K, MIN_SCORE, answers, questions, write_back
from sensegraph.prediction.check import least_likely
from sensegraph.prediction.live_model import LiveModel
from sensegraph.prediction.questions import Named
from sensegraph.results import CheckedFact, PredictedEdges, Prediction, PredictionsOfLine

Lines = list[tuple[int, Named]]


class PredictionMethods(GraphBase):
    @overload
    def predict(
        self,
        head: str | None = ...,
        relation: str | None = ...,
        *,
        tail: str | None = ...,
        k: int = ...,
        known: bool = ...,
        min_score: float | None = ...,
    ) -> list[Prediction]: ...
    @overload
    def predict(
        self,
        *,
        relation: str | None = ...,
        file: FilePath,
        k: int = ...,
        known: bool = ...,
        min_score: float | None = ...,
    ) -> Iterator[PredictionsOfLine]: ...
    @overload
    def predict(
        self,
        head: str | None = ...,
        relation: str | None = ...,
        *,
        tail: str | None = ...,
        file: FilePath | None = ...,
        k: int = ...,
        min_score: float | None = ...,
        write: Literal[True],
    ) -> PredictedEdges: ...
    @overload
    def predict(self, *, drop: Literal[True]) -> PredictedEdges: ...
    def predict(
        self,
        head: str | None = None,
        relation: str | None = None,
        *,
        tail: str | None = None,
        file: FilePath | None = None,
        k: int = 10,
        known: bool = False,
        min_score: float | None = None,
        write: bool = False,
        drop: bool = False,
    ) -> list[Prediction] | Iterator[PredictionsOfLine] | PredictedEdges:
        """Predicts facts that the graph lacks, each with its probability and its reasons.

        Whichever of the head, the relation and the tail is left out is predicted. With all three, that one
        fact is scored.

        Args:
            head: The fact's head, named as for `nearest`.
            relation: Its relation, by id or by name. A name stands for all relations that have it.
            tail: Its tail.
            file: A table with a head, a relation and a tail on each line, of which some are empty or "?".
                `relation` then serves the lines that have none.
            k: The most facts to find for each question, from 1 to 200.
            known: Whether to list the facts that the graph holds too. They come first, with the score 1.
            min_score: The lowest score to list. The default is 0, or 0.5 with `write`.
            write: Whether to store the facts as `PREDICTED` edges, which then follow each `train`, `refresh`
                and `rollback`. If nothing is named, every entity is taken as a head.
            drop: Whether to delete all `PREDICTED` edges instead, and stop keeping them.

        Returns:
            The predictions, likeliest first. For a file, it is an iterator with a result for each line. With
            `write` or `drop`, it says how many edges the graph now holds.

        Raises:
            UsageError: No entity is named, arguments do not go together, or a number is out of range.
            UnknownNameError: No entity or no relation has this name. The error suggests similar names.
            AmbiguousNameError: Several entities have this name. The error lists them.
            NoVectorError: The predictor is not trained, or the entity had no facts when it was.
            InputError: The file cannot be read.
            BusyError: `write` or `drop` was given, and another job holds the graph's lock.
            DiskFullError: The edges would fill the server's disk.

        Example:
            >>> for each in graph.predict("Alan Turing", k=3):
            ...     print(each.relation, each.name, each.score, *each.reasons)
        """
        check_count("k", k, MAX_K)
        check_fraction("min_score", least := (MIN_SCORE * write if min_score is None else min_score))
        named, has_names = Named(head, relation, tail), bool(as_names(head, relation, tail))
        if any(not isinstance(each, str | None) for each in named):
            raise UsageError("Give one name each for the head, the relation and the tail. A file takes many.")
        if drop:
            if has_names or file or known or write or min_score is not None:
                raise UsageError("--drop deletes all PREDICTED edges, and takes nothing else.")
            with lease.hold(self._loaded(), "predict", "") as held:
                return write_back.drop(held.database)
        if write and known:
            raise UsageError("--write stores only facts that the graph lacks. Leave out --known.")
        if file is not None and (tail is not None or None not in (head, relation)):
            raise UsageError("With --file, name at most a relation. The heads and tails go in the file.")
        if file is None and head is None and tail is None and (has_names or not write):
            raise UsageError("Name a head, a --tail or a --file. With --write alone, all entities are taken.")
        lines = None if file is None else _read_lines(file, relation or head)
        if write:
            return self._write_predictions(named if has_names else None, lines, k, float(least))
        model, options = self._current_fact_model(), answers.Options(k, known, least)
        if lines is not None:
            return answers.of_lines(model, lines, options)
        return answers.answers(model, [questions.question(model, named)], options)[0]

    def check(
        self, entity: str | None = None, *, relation: str | None = None, k: int = 20
    ) -> list[CheckedFact]:
        """Lists the stored facts that look least likely, judged by the rest of the graph.

        Facts that were loaded after the predictor was trained are checked by the next `refresh`.

        Args:
            entity: An entity, named as for `nearest`, to list only facts of which it is the head or the tail.
            relation: A relation's id or name, to list only its facts.
            k: How many facts to list, from 1 to 10,000.

        Returns:
            The facts, least likely first.

        Raises:
            UsageError: `k` is out of range.
            UnknownNameError: No entity or no relation has this name. The error suggests similar names.
            AmbiguousNameError: Several entities have this name. The error lists them.
            NoVectorError: The predictor is not trained, or the entity had no facts when it was.

        Example:
            >>> [(fact.head.name, fact.relation, fact.tail.name) for fact in graph.check(k=5)]
        """
        check_k(k)
        if any(not isinstance(each, str | None) for each in (entity, relation)):
            raise UsageError("Give one name each for the entity and the relation.")
        return least_likely(self._current_fact_model(), entity, relation, k)

    def _current_fact_model(self) -> LiveModel:
        """Returns the live model, and says so once if facts have changed since it was trained."""
        earlier, model = self._cached_fact_model, self._fact_model()
        if model is not earlier and "facts" in model.status.changed:
            log.warning("Facts have changed since %s. `sensegraph refresh` takes them in.", model.status.run)
        return model

    def _write_predictions(
        self, named: Named | None, lines: Lines | None, k: int, min_score: float
    ) -> PredictedEdges:
        from sensegraph.training import promotion

        with lease.hold(self._loaded(), "predict", "") as held:
            promotion.finish(held.database, self._cache)
            live = self._current_fact_model()
            model, asked = LiveModel(held.database, live.status, live.ranker), None
            if lines is not None:
                found = questions.questions(model, [each for _, each in lines])
                for (number, _), error in zip(lines, found, strict=True):
                    if not isinstance(error, Question):
                        raise InputError(f"Line {number} cannot be answered, so nothing was written. {error}")
                asked = [each for each in found if isinstance(each, Question)]
            elif named:
                asked = [questions.question(model, named)]
            return write_back.add(model, Request(asked, k, min_score))


def _read_lines(path: FilePath, relation: str | None) -> Lines:
    from sensegraph.loaders.files import InputFile
    from sensegraph.loaders.questions import read_questions

    lines = read_questions(file := InputFile(as_paths(path)[0]))
    for warning in file.warnings:
        log.warning("%s", warning)
    if not lines:
        raise InputError(f"{file.path} holds no question. Write a head and a relation on each line.")
    return [(number, Named(head, own or relation, tail)) for number, (head, own, tail) in lines]
