"""The Python API. Each command of the CLI is the method of the same name."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from sensegraph.completion import cloze
from sensegraph.core.records import HUB
from sensegraph.embeddings.settings import MODELS
from sensegraph.errors import InputError, QueryError, ServerError, UsageError
from sensegraph.evaluation import check_options
from sensegraph.export import adapters
from sensegraph.export import files as exporting
from sensegraph.graph import (
    connection,
    lease,
    nearest,
    paths,
    raw_query,
    runs,
    schema,
    streaming,
    vector_export,
)
from sensegraph.graph.database import Database
from sensegraph.graph.server import dumps
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.linking import EXPONENT, MIN_SCORE
from sensegraph.results import (
    Backup,
    Browsing,
    Completion,
    Credentials,
    Demo,
    Export,
    Link,
    LinkedDocument,
    LoadReport,
    Neighbour,
    RelationPath,
    RemoveReport,
    Run,
    Sense,
    Status,
)

if TYPE_CHECKING:
    from sensegraph.completion.completer import Completer
    from sensegraph.linking.linker import Linker

FilePath = str | os.PathLike[str]
Files = FilePath | Iterable[FilePath]
Spans = Iterable[tuple[int, int]]


def connect(
    home: FilePath | None = None,
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> "Graph":
    """The graph at `uri` or `NEO4J_URI`; without either, the one that sensegraph manages in `home`.

    Nothing is opened or started until a method needs it.
    """
    folder = Path(home or connection.default_home()).expanduser()
    return Graph(folder, connection.own_server(uri, username, password, database))


class Graph:
    def __init__(self, home: Path, own_server: Credentials | None = None) -> None:
        self.home = home.absolute()
        self.managed = own_server is None
        self._own_server = own_server
        self._server = ManagedServer(home)
        self._opened: Database | None = None
        self._formatted = False
        self._kept: Completer | None = None
        self._kept_linker: Linker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection. The server keeps running."""
        if self._opened:
            self._opened.close()
        self._opened, self._formatted, self._kept, self._kept_linker = None, False, None, None

    def start(self, bolt_port: int | None = None, http_port: int | None = None) -> Status:
        """Starts the managed server, if it is not running. Ports that are given are kept from then on."""
        if bolt_port is not None or http_port is not None:
            self._refuse_own_server("start")
        if not self._own_server:
            self.close()
            self._opened = connection.open_managed(self._server, bolt_port, http_port)
        return self.status()

    def stop(self) -> Status:
        self._refuse_own_server("stop")
        self.close()
        self._server.stop()
        return self.status()

    def status(self) -> Status:
        """Where the server is, what the graph holds and which runs are live. Starts nothing."""
        if not self._own_server and not self._server.is_running():
            kept = self._server.credentials()
            return Status(False, kept.bolt if kept else None, kept.browser if kept else None)
        database = self._graph()
        login = database.credentials
        return Status(
            True,
            login.bolt,
            login.browser,
            streaming.counts(database),
            runs.current(database),
            lease.holder(database),
        )

    def credentials(self) -> Credentials:
        return self._own_server or self._server.credentials() or self._database().credentials

    def reset(self) -> Status:
        """Stops the managed server and deletes its graph, without asking."""
        self._refuse_own_server("reset")
        self.close()
        self._server.reset()
        return self.status()

    def load(
        self,
        kind: str,
        *files: Files,
        source: str | None = None,
        skip_bad_lines: bool = False,
        from_articles: bool = False,
        min_sentences: int | None = None,
        replace: bool = False,
        relations: str | Iterable[str] | None = None,
        min_degree: int | None = None,
        language: str = "en",
        importer: bool | None = None,
    ) -> LoadReport:
        """A file may be a URL, or "-" for standard input. `source` is recorded with all that is loaded.

        `load("sentences", from_articles=True)` mines the graph's articles, and returns a `MiningReport`.
        With `replace`, the files become their source's whole truth, and the result is a `ReplaceReport`.
        `relations` and `min_degree` keep a part of the triples, and `language` picks RDF's names and titles.
        `importer` forces Neo4j's offline importer on or off, which otherwise takes a large first load.
        """
        from sensegraph.ingest.extraction.rules import mine
        from sensegraph.ingest.load import Load, Target
        from sensegraph.ingest.triple_filter import TripleFilter

        self._kept = None
        if from_articles:
            if kind != "sentences" or _paths(*files):
                raise UsageError("--from-articles goes with `load sentences`, in place of files.")
            return mine(self._loaded(), source, min_sentences)
        if min_sentences is not None:
            raise UsageError("--min-sentences goes with --from-articles.")
        load = Load(
            kind, _listed(*files), source, skip_bad_lines, TripleFilter(relations, min_degree), language
        )
        target = Target(
            self._database, self.close, self._ready_linker, self._server if self.managed else None
        )
        return load.replacing(target, importer) if replace else load.into(target, importer)

    def remove(
        self, kind: str, *names: str | Iterable[str], file: FilePath | None = None, source: str | None = None
    ) -> RemoveReport:
        """Takes out `articles` by title, `triples` by head, relation and tail, or each whole `source`.

        `file` lists articles or triples in place of `names`. With `source`, other sources' stay.
        """
        from sensegraph.ingest.remove import remove

        self._kept = None
        flat = [name for each in names for name in ([each] if isinstance(each, str) else each)]
        return remove(self._loaded, kind, flat, _path(file), source)

    @overload
    def train(self, model: None = None, **settings: Any) -> list[Run]: ...
    @overload
    def train(self, model: str, *files: Files, **settings: Any) -> Run: ...
    def train(
        self,
        model: str | None = None,
        *files: Files,
        config: FilePath | None = None,
        gate: bool = False,
        distributed: bool = False,
        **settings: Any,
    ) -> Run | list[Run]:
        """Trains `mpme` or `transfer` from scratch and writes back. Without a model, both.

        `mpme` trains the `linker` too. Named itself, that can learn from files of labelled documents.
        `config` is a TOML file of settings. With `gate`, a run that is worse than the live one is kept out.
        With `distributed`, every process that torchrun started makes this call, and they train together.
        """
        from sensegraph.training import config as planning
        from sensegraph.training import job as running

        if model == "linker":
            if config or gate or distributed:
                raise UsageError("`train linker` takes neither --config nor --gate, and runs in one process.")
            return running.train_linker(self._loaded, _paths(*files), settings)
        if _paths(*files):
            raise UsageError("Only `train linker` takes files. Put others into the graph with `load`.")
        order = running.TrainingRequest("train", planning.plan(model, settings, _path(config)), gate)
        done = running.run(self._graph, order, self.home / "cache", distributed)
        return done[0] if model else done

    def refresh(
        self,
        model: str | None = None,
        *,
        force: bool = False,
        gate: bool = True,
        config: FilePath | None = None,
        distributed: bool = False,
        **settings: Any,
    ) -> list[Run]:
        """Trains on from the live vectors, with the live runs' settings but for those given.

        A model with nothing new is left out, unless `force`. Raises `RejectedError` if a run fails the gate.
        """
        from sensegraph.training import config as planning
        from sensegraph.training import job as running

        _check_model(model, MODELS)
        order = running.TrainingRequest("refresh", planning.plan(model, settings, _path(config)), gate, force)
        return running.run(self._graph, order, self.home / "cache", distributed)

    def runs(self, model: str | None = None) -> list[Run]:
        """Every run, or those of one model, newest first."""
        _check_model(model, [*MODELS, "linker"])
        return [run for run in runs.every(self._graph()) if model in (None, run.model)]

    def rollback(self, model: str | None = None) -> list[Run]:
        """Makes the previous run live again, of one model or of those that the last job trained."""
        from sensegraph.training.promotion import rollback

        _check_model(model, [*MODELS, "linker"])
        with lease.hold(self._loaded(), "rollback", model or "") as held:
            return rollback(held, model)

    def backup(self, file: FilePath, overwrite: bool = False) -> Backup:
        """Writes the managed database to a Neo4j dump. The server is down meanwhile."""
        self._refuse_own_server("backup")
        [path] = _paths(file)
        exporting.check_writable(path, overwrite)
        lease.refuse_if(lease.holder(self._loaded()))
        self.close()
        dumps.backup(self._server, path)
        return Backup(str(path.absolute()), path.stat().st_size)

    def restore(self, file: FilePath) -> Status:
        """Replaces the managed database with a dump, without asking. A bad dump changes nothing."""
        self._refuse_own_server("restore")
        [path] = _paths(file)
        if not path.is_file():
            raise InputError(f"{path} is not a file.")
        if self._server.is_running():
            with suppress(ServerError, QueryError):  # A damaged graph is the one to restore.
                lease.refuse_if(lease.holder(self._database()))
        self.close()
        dumps.restore(self._server, path)
        return self.status()

    def nearest(self, name: str, k: int = 10, space: str = "links") -> list[Neighbour]:
        """`name` is an id, a mid, a title, a redirect or a name. `space` is links, text or facts."""
        return nearest.nearest(self._loaded(), name, k, space)

    def nearest_cypher(self, name: str, k: int = 10, space: str = "links") -> str:
        """The query behind `nearest`, ready to paste into Browser."""
        return nearest.nearest_cypher(self._loaded(), name, k, space)

    def senses(self, phrase: str) -> list[Sense]:
        return nearest.senses(self._loaded(), phrase)

    @overload
    def link(
        self,
        text: str,
        spans: Spans | None = None,
        *,
        method: str = ...,
        exponent: float = ...,
        min_score: float = ...,
    ) -> list[Link]: ...
    @overload
    def link(
        self, *, file: FilePath, method: str = ..., exponent: float = ..., min_score: float = ...
    ) -> Iterator[LinkedDocument]: ...
    def link(
        self,
        text: str | None = None,
        spans: Spans | None = None,
        *,
        file: FilePath | None = None,
        method: str = "ranker",
        exponent: float = EXPONENT,
        min_score: float = MIN_SCORE,
    ) -> list[Link] | Iterator[LinkedDocument]:
        """The entities that a text names, at `spans` or wherever they are found.

        With a `file` in its place, each of that file's documents as it is linked.
        """
        from sensegraph.linking import service

        service.check(method, exponent, min_score)
        if text is not None and file is None:
            return service.link_text(self._ready_linker, text, spans, method, exponent, min_score)
        if file is not None and text is None and spans is None:
            return service.link_file(self._ready_linker, _paths(file)[0], method, exponent, min_score)
        raise UsageError("Give either a text, perhaps with spans, or a file of documents with --file.")

    def browse(self, phrase: str | None = None, open: bool = True) -> Browsing:
        """Opens Neo4j Browser with our style and guide, set to a phrase. `open=False` only gets it ready."""
        from sensegraph.graph.browser import launcher

        ready = launcher.prepare(
            self._loaded(), phrase, self.home, self._server.folder if self.managed else None
        )
        if open:
            launcher.show(ready.url)
        return ready

    def paths(self, a: str, b: str, k: int = 10, max_facts: int = HUB) -> list[RelationPath]:
        """The shortest paths of up to four facts, through entities with at most `max_facts` facts."""
        return paths.between(self._loaded(), a, b, k, max_facts)

    def complete(
        self, text: str, subject: str | None = None, k: int = 10, paths: bool = True
    ) -> list[Completion]:
        """Entities for the blank `___`, or for the end of the text. `subject` names the known entity."""
        text = cloze.with_blank(text)
        return self._completer().complete(text, subject, k, paths)

    def answer(
        self, question: str, topic: str | None = None, k: int = 10, paths: bool = True
    ) -> list[Completion]:
        """Candidate answers. `topic` names the entity that the question is about."""
        question = cloze.question(question)
        return self._completer().answer(question, topic, k, paths)

    def query(self, cypher: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Runs Cypher, or a shipped query by its name."""
        return raw_query.query(self._database(), cypher, parameters)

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
        """`task` is relatedness, analogy, triples, completion, answers or linking.

        `known` holds further true triples to filter by. Without `paths`, translation alone fills blanks.
        `train` holds labelled documents, for a ranker that serves this evaluation alone.
        """
        from sensegraph.evaluation.linking import evaluate_linking
        from sensegraph.evaluation.tasks import evaluate

        tests, others, labelled = _paths(*files), _paths(known), _paths(train)
        if not tests:
            raise UsageError("Name one or more files to evaluate on.")
        check_options(task, space, others, not paths, labelled, method, exponent is not None)
        if task == "linking":
            exponent = EXPONENT if exponent is None else exponent
            return evaluate_linking(self._ready_linker, tests, labelled, method or "ranker", exponent)
        return evaluate(self._loaded, self._completer, task, tests, space, others, paths)

    def export(self, file: FilePath, space: str = "links", overwrite: bool = False) -> Export:
        """Writes vectors as the file's ending says: .txt, .bin, .safetensors, .npy or .tsv.

        `space` is links, text, words, facts or relations.
        """
        vector_export.check_space(space)
        paths = exporting.files(_paths(file)[0], overwrite)
        return exporting.export(vector_export.vectors(self._loaded(), space), paths)

    def to_gensim(self, space: str = "links") -> Any:
        """`KeyedVectors`, with the keys of `export`."""
        vector_export.check_space(space)
        return adapters.keyed_vectors(self._loaded(), space)

    def to_networkx(self, name: str | None = None, *, phrase: str | None = None) -> Any:
        """A `MultiDiGraph` of an entity's links and facts, or of a phrase's senses."""
        if name is not None and phrase is None:
            return adapters.neighbourhood(self._loaded(), name)
        if phrase is not None and name is None:
            return adapters.senses(self._loaded(), phrase)
        raise UsageError("Give either an entity's name or a phrase.")

    def to_py2neo(self) -> Any:
        """A py2neo `Graph` on the same database."""
        return adapters.py2neo_graph(self._database().credentials)

    def demo(self) -> Demo:
        """Loads, trains and queries a sample in `demo/` inside the home. This graph is not touched."""
        from sensegraph.ingest.sample import run_demo

        with Graph(self.home / "demo") as sample:
            return run_demo(sample)

    def _database(self) -> Database:
        if self._opened is None:
            own = self._own_server
            self._opened = connection.open_own(own) if own else connection.open_managed(self._server)
        return self._opened

    def _graph(self) -> Database:
        """The database, once it is known to be empty or in a format that we read."""
        self._formatted = self._formatted or schema.check(self._database())
        return self._database()

    def _loaded(self) -> Database:
        database = self._graph()
        if not self._formatted:
            raise ServerError("The graph is empty. Fill it with `sensegraph load`, or try `sensegraph demo`.")
        return database

    def _completer(self) -> "Completer":
        from sensegraph.completion.completer import Completer

        if self._kept is None or self._kept.extent != runs.extent(self._loaded()):
            self._kept = Completer(self._loaded(), self._linker)
        return self._kept

    def _linker(self) -> "Linker":
        from sensegraph.linking.linker import Linker

        if self._kept_linker is None or self._kept_linker.extent != runs.extent(self._loaded()):
            self._kept_linker = Linker(self._loaded())
        return self._kept_linker

    def _ready_linker(self) -> "Linker":
        return self._linker().checked()

    def _refuse_own_server(self, command: str) -> None:
        if self._own_server:
            raise ServerError(
                f"`{command}` is for the managed server, and {self._own_server.bolt} is yours. "
                "Use Neo4j's own tools on it, or unset NEO4J_URI."
            )


def _check_model(model: str | None, choices: Collection[str]) -> None:
    if model is not None and model not in choices:
        raise UsageError(f'Choose a model from {", ".join(choices)}, not "{model}".')


def _path(file: FilePath | None) -> Path | None:
    return None if file is None else Path(file).expanduser()


def _paths(*files: Files) -> list[Path]:
    return [Path(file).expanduser() for file in _listed(*files)]


def _listed(*files: Files) -> list[FilePath]:
    groups = ([each] if isinstance(each, str | os.PathLike) else each for each in files)
    return [file for group in groups for file in group]
