"""The methods of `Graph` that train the models, and list, score and roll back their runs."""

from collections.abc import Collection
from typing import Unpack, overload

from sensegraph.api.arguments import FilePath, Files, as_path, as_paths
from sensegraph.api.base import GraphBase
from sensegraph.core.records import Triple
from sensegraph.embeddings.registry import MODELS, TrainingSettings, fact_model
from sensegraph.errors import UsageError
from sensegraph.evaluation import check_method, check_options
from sensegraph.graph import lease, runs
from sensegraph.linking import EXPONENT
from sensegraph.results import Run


class TrainingMethods(GraphBase):
    @overload
    def train(
        self,
        model: None = None,
        *,
        config: FilePath | None = ...,
        gate: bool = ...,
        linker: bool = ...,
        distributed: bool = ...,
        valid: Files = ...,
        **settings: Unpack[TrainingSettings],
    ) -> list[Run]: ...
    @overload
    def train(
        self,
        model: str,
        *files: Files,
        config: FilePath | None = ...,
        gate: bool = ...,
        linker: bool = ...,
        distributed: bool = ...,
        valid: Files = ...,
        **settings: Unpack[TrainingSettings],
    ) -> Run: ...
    def train(
        self,
        model: str | None = None,
        *files: Files,
        config: FilePath | None = None,
        gate: bool = False,
        linker: bool = True,
        distributed: bool = False,
        valid: Files = (),
        **settings: Unpack[TrainingSettings],
    ) -> Run | list[Run]:
        """Trains models from scratch, and writes their vectors into the graph.

        Queries keep working in the meantime. If the job is cut off, the same call resumes it.

        Args:
            model: The model to train: "mpme" (words, entities and senses, and then the linker), "transfer"
                (facts and sentences), "predictor" (missing facts) or "linker" alone. By default, every model
                that the graph has data for is trained.
            *files: For "linker" only: files of labelled documents to learn from.
            gate: Whether to keep out a run that is clearly worse than the live one.
            config: A TOML file of settings. Keyword arguments override it.
            linker: Whether to train the linker after new word vectors. If not, `link` uses the earlier ranker
                or a fixed formula until `train("linker")` is called.
            distributed: Whether to train together with the other processes that torchrun started. All of them
                must make the same call.
            valid: For "predictor": files of true triples that the graph lacks, from which it learns to rank.
                By default, it holds out some of the graph's own.
            **settings: Training settings, such as `dim` and `epochs`, as `TrainingSettings` lists them. Each
                model takes those that it has.

        Returns:
            The new run if a model was named, and otherwise a list of the new runs.

        Raises:
            UsageError: The model or a setting is unknown, or a value is out of range.
            InputError: The config file, or a file of documents or of triples, cannot be read.
            TrainingError: The graph holds nothing to train on.
            RejectedError: The gate kept a run out.
            DivergedError: The loss grew. Nothing was written.
            RankLostError: Another process of a distributed job failed.
            BusyError: Another job holds the graph's lock.

        Example:
            >>> graph.train(dim=100, epochs=5)
        """
        from sensegraph.training import job
        from sensegraph.training.config import TrainingRequest, plan

        if model == "linker":
            if config or gate or distributed:
                raise UsageError("`train linker` takes neither --config nor --gate, and runs in one process.")
            if as_paths(valid):
                raise UsageError("`train linker` takes no --valid. Name its labelled documents as FILES.")
            if not linker:
                raise UsageError("`train linker --no-linker` would train nothing. Leave out --no-linker.")
            return job.train_linker(self._loaded, as_paths(*files), settings, self._cache)
        if as_paths(*files):
            raise UsageError("Only `train linker` takes files. Put others into the graph with `load`.")
        given = plan(model, settings, as_path(config))
        request = TrainingRequest("train", given, gate, linker=linker, valid=_read_valid(valid))
        done = job.run(self._graph, request, self._cache, distributed)
        return done[0] if model else done

    def refresh(
        self,
        model: str | None = None,
        *,
        force: bool = False,
        gate: bool = True,
        config: FilePath | None = None,
        linker: bool = True,
        distributed: bool = False,
        valid: Files = (),
        **settings: Unpack[TrainingSettings],
    ) -> list[Run]:
        """Continues training from the live vectors, so that they take in what was loaded or removed.

        The new vectors stay comparable with the old ones.

        Args:
            model: The model to refresh. By default, all are refreshed.
            force: Whether to train a model even if its data has not changed.
            gate: Whether to keep out a run that is clearly worse than the live one.
            config: A TOML file of settings. Keyword arguments override it.
            linker: Whether to train the linker after new word vectors. If not, `link` uses the earlier ranker
                or a fixed formula until `train("linker")` is called.
            distributed: Whether to train together with the other processes that torchrun started. All of them
                must make the same call.
            valid: Files of validation triples, as for `train`. By default, the live run's are used again.
            **settings: Training settings, as `TrainingSettings` lists them. The others are taken from the
                live run.

        Returns:
            The new runs. The list is empty if nothing has changed. If data was only removed and loaded again,
            the live run's vectors are put back, and that run is listed with `restored` in its report.

        Raises:
            UsageError: The model or a setting is unknown, or a setting such as `dim` cannot change in a
                refresh.
            TrainingError: The graph holds nothing to train on.
            RejectedError: The gate kept a run out. The graph keeps the vectors that it had.
            IncompatibleRunError: The live run does not match this release's tokenizer or its sentence
                encoder.
            DivergedError: The loss grew. Nothing was written.
            RankLostError: Another process of a distributed job failed.
            BusyError: Another job holds the graph's lock.

        Example:
            >>> graph.load("triples", "facts.tsv")
            >>> for run in graph.refresh():
            ...     print(run.model, run.report["data"])
        """
        from sensegraph.training import job
        from sensegraph.training.config import TrainingRequest, plan

        _check_model(model, MODELS)
        given = plan(model, settings, as_path(config))
        request = TrainingRequest("refresh", given, gate, force, linker, _read_valid(valid))
        return job.run(self._graph, request, self._cache, distributed)

    def runs(self, model: str | None = None) -> list[Run]:
        """Lists past runs with their settings, metrics and reports.

        Args:
            model: The model whose runs to list. By default, the runs of all models are listed.

        Returns:
            The runs, newest first.

        Raises:
            UsageError: The model is unknown.

        Example:
            >>> [run.id for run in graph.runs() if run.status == "live"]
        """
        _check_model(model, [*MODELS, "linker"])
        return [run for run in runs.every(self._graph()) if model in (None, run.model)]

    def rollback(self, model: str | None = None) -> list[Run]:
        """Restores the vectors that were live before the last `train` or `refresh`.

        Only one earlier run of each model is kept, so a rollback cannot be repeated.

        Args:
            model: The model to roll back. By default, those that the last job trained are rolled back.

        Returns:
            The runs that are live again.

        Raises:
            UsageError: The model is unknown.
            TrainingError: There is no previous run.
            BusyError: Another job holds the graph's lock.

        Example:
            >>> graph.refresh(force=True)
            >>> graph.rollback()
        """
        from sensegraph.training.promotion import rollback

        _check_model(model, [*MODELS, "linker"])
        with lease.hold(self._loaded(), "rollback", model or "") as held:
            return rollback(held, model, self._cache)

    def evaluate(
        self,
        task: str,
        *files: Files,
        space: str | None = None,
        known: Files = (),
        paths: bool = True,
        train: Files = (),
        method: str | None = None,
        exponent: float | None = None,
    ) -> dict[str, float]:
        """Scores the vectors in the graph against a test set. It changes nothing in the graph.

        Args:
            task: One of "relatedness", "analogy", "triples", "completion", "answers" and "linking".
            *files: The files of the test set.
            space: For "relatedness": the space to score. The default is as for `nearest`.
            known: For "triples": files of further true triples, which are filtered out of the ranking.
            paths: For "completion" and "answers": whether to use relation paths, as in `complete`.
            train: For "linking": files of labelled documents, to train a ranker that serves this evaluation
                only.
            method: For "linking": the method, as in `link`. For "triples": "transfer", the default, scores
                the vectors, and "predictor" what `predict` returns.
            exponent: For "linking": the exponent of the prior, as in `link`.

        Returns:
            The metrics by name. Except for linking, `coverage` is the share of the cases that could be
            scored.

        Raises:
            UsageError: The task is unknown, or an argument does not go with it.
            InputError: A file cannot be read, or holds nothing to evaluate on.
            NoVectorError: The graph has the vectors for none of the cases.

        Example:
            >>> graph.evaluate("triples", "facts.tsv")["mrr"]
        """
        from sensegraph.evaluation.linking import evaluate_linking
        from sensegraph.evaluation.predictions import evaluate_predictions
        from sensegraph.evaluation.tasks import evaluate

        tests, others, labelled = as_paths(*files), as_paths(known), as_paths(train)
        if not tests:
            raise UsageError("Name one or more files to evaluate on.")
        check_options(task, space, others, not paths, labelled, method, exponent is not None)
        check_method(task, method)
        if task == "linking":
            exponent = EXPONENT if exponent is None else exponent
            return evaluate_linking(self._ready_linker, tests, labelled, method or "ranker", exponent)
        if task == "triples" and method == fact_model():
            return evaluate_predictions(self._fact_model, tests, others)
        return evaluate(self._loaded, self._completer, self._spaces, task, tests, space, others, paths)


def _read_valid(files: Files) -> tuple[Triple, ...] | None:
    from sensegraph.evaluation.tasks import read_triples

    return tuple(read_triples(paths, "validate")) if (paths := as_paths(files)) else None


def _check_model(model: str | None, choices: Collection[str]) -> None:
    if model is not None and model not in choices:
        raise UsageError(f'Choose a model from {", ".join(choices)}, not "{model}".')
