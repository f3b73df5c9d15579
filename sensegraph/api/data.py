"""The methods of `Graph` that put data into the graph and take it out again."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any, Unpack

from sensegraph.api.arguments import FilePath, Files, Names, as_path
from sensegraph.api.base import GraphBase
from sensegraph.core.records import KINDS
from sensegraph.embeddings.registry import TrainingSettings
from sensegraph.errors import UsageError
from sensegraph.graph import schema
from sensegraph.results import Credentials, Estimate, LoadReport, RemoveReport


class DataMethods(GraphBase):
    def load(
        self,
        kind: str,
        *files: FilePath | Iterable[Any] | Credentials,
        wikipedia: FilePath | Iterable[Any] | None = None,
        links: FilePath | Iterable[Any] | None = None,
        redirects: FilePath | Iterable[Any] | None = None,
        triples: FilePath | Iterable[Any] | None = None,
        names: FilePath | Iterable[Any] | None = None,
        titles: FilePath | Iterable[Any] | None = None,
        source: str | None = None,
        skip_bad_lines: bool = False,
        from_articles: bool = False,
        min_sentences: int | None = None,
        replace: bool = False,
        relations: str | Iterable[str] | None = None,
        min_degree: int | None = None,
        language: str = "en",
        importer: bool | None = None,
        links_only: bool = False,
        lean: bool = False,
        check_disk: bool = True,
        key: Names | None = None,
        name: Names | None = None,
        columns: Names | None = None,
        labels: Names | None = None,
        types: Names | None = None,
        query: str | None = None,
        prefix: bool = False,
        username: str | None = None,
        database: str | None = None,
        write_to: str | None = None,
        space: str | None = None,
    ) -> LoadReport:
        """Loads files, rows or your own Neo4j graph. Loading the same data again changes nothing.

        Args:
            kind: What the files hold: "wikipedia", "links", "redirects", "triples", "names", "titles",
                "sentences", "aliases", "table" (a row for each thing) or "documents" (your own texts). The
                kind "graph" reads a Neo4j database.
            *files: Paths or URLs, lists of them, DataFrames, or iterables of rows (tuples, dicts or named
                tuples). "-" is standard input. A file may be Parquet, or text that is plain, in a tar archive
                or compressed with gzip, bzip2, xz or Zstandard. "documents" also takes folders. "graph" takes
                the URI or the `Credentials` of another database, or nothing for this one.
            wikipedia: Further files or rows, of the kind "wikipedia". This and the next five arguments let
                one load take several kinds, so that all of them go through the offline importer. They are
                loaded after `files`, in this order. None of them goes with "sentences" or "documents".
            links: The same for "links".
            redirects: The same for "redirects".
            triples: The same for "triples".
            names: The same for "names".
            titles: The same for "titles".
            source: The name to record as the origin of the data, by which it can be replaced or removed
                later. The default is each file's name. For rows it is "python", and `replace` needs one.
            skip_bad_lines: Whether to count the lines that cannot be parsed and go on, instead of stopping at
                the first.
            from_articles: For "sentences": whether to mine the articles in the graph, instead of reading
                files.
            min_sentences: When mining, how many sentences an entity must appear in. The default is 3.
            replace: Whether to remove afterwards whatever else of this kind the same source had loaded.
            relations: For "triples": the relations to keep. Each is an id, a pattern with `*`, or a domain
                such as "/film".
            min_degree: For "triples": keep only the entities that have at least this many facts.
            language: The language of the names and titles to take from RDF or Wikidata's JSON, and that of
                articles which are not in a dump.
            importer: Whether to use Neo4j's offline importer. By default, it is used for a large load into an
                empty managed database.
            links_only: For "wikipedia": whether to store only the outlinks, redirects and page kinds, and no
                text.
            lean: Whether to make a lean graph, whose links and facts leave out their sources, and the copies
                of their relations' names and vectors. The graph must be empty or lean, and it stays lean.
            check_disk: Whether to refuse a load that, by a sample of its files, would fill a disk.
            key: For "table" and "documents": the column of ids. For "graph": the properties to try for a
                node's id, each as "PROPERTY" or "LABEL.PROPERTY". Like the next four, that is a list, or
                text with commas.
            name: In the same way, the column or the properties that hold names. The default is "name" or
                "title".
            columns: For "table": the columns that are relations, by default all. "COLUMN=LABEL" says that
                the values are keys with that `prefix`. For "documents": the columns that hold the text.
            labels: For "graph": the labels of the nodes to read. For "table": labels to give its rows.
            types: For "graph": the types of the relationships to read.
            query: For "graph": Cypher that only reads, and returns a head, a relation and a tail, or a path.
            prefix: For "graph" and "table": whether an id is the label, a colon and the key, so that two
                labels may use the same keys.
            username: For "graph": the login for the other database. The default is "neo4j". Its password is
                taken from `SENSEGRAPH_SOURCE_PASSWORD`, unless you pass `Credentials`.
            database: For "graph": the name of the database on the other server.
            write_to: For "graph": a property in which each of your nodes is to keep its vector, with a vector
                index for each label. Every `train`, `refresh` and `rollback` then updates it.
            space: The vectors that `write_to` writes: "facts", which is the default, "links" or "text".

        Returns:
            How many records were read, added and skipped, what the files held besides, and any warnings.
            Mining returns a `MiningReport`, and `replace` a `ReplaceReport`.

        Raises:
            UsageError: The kind is unknown, an argument does not go with it, or `write_to` is in use.
            UnknownNameError: Your graph lacks one of the labels or types.
            InputError: A file cannot be read or has a bad line. The message says how much was loaded before
                it.
            DiskFullError: The load would fill a disk, and was not begun, or has filled one.

        Example:
            >>> graph.load("wikipedia", "articles.jsonl.xz")
            >>> graph.load("triples", "facts.tsv", source="catalogue")
            >>> graph.load("wikipedia", "articles.jsonl.xz", triples="facts.tsv", titles="titles.tsv")
            >>> graph.load("triples", [("Oslo", "capital_of", "Norway")], source="cities")
            >>> graph.load("graph", labels=["Person", "Team"], write_to="vector")
            >>> graph.load("table", "products.csv", key="sku")
        """
        from sensegraph.ingest import inputs
        from sensegraph.ingest.extraction.rules import mine
        from sensegraph.ingest.load import Load, Target, check_kind
        from sensegraph.ingest.load_graph import GraphLoad
        from sensegraph.ingest.triple_filter import TripleFilter

        check_kind(kind)
        of_graph = types, query, prefix, username, database, write_to, space
        (options := inputs.Options(key, name, columns, labels, *of_graph)).check(kind)
        self._cached_completer = None
        further = zip(KINDS, [wikipedia, links, redirects, triples, names, titles], strict=False)
        given = [*((kind, each) for each in files), *(pair for pair in further if pair[1] is not None)]
        if from_articles:
            if kind != "sentences" or any(not isinstance(each, list | tuple) or each for _, each in given):
                raise UsageError("--from-articles goes with `load sentences`, in place of files.")
            if links_only:
                raise UsageError("--links-only goes with `load wikipedia`.")
            if lean:
                schema.create(self._loaded(), lean)
            return mine(self._loaded(), source, min_sentences)
        if min_sentences is not None:
            raise UsageError("--min-sentences goes with --from-articles.")
        triple_filter = TripleFilter(relations, min_degree)
        target = Target(
            self._database,
            self._ready_linker,
            self._server if self.managed else None,
            self._cache,
            check_disk,
        )
        with ExitStack() as stack:
            opener: inputs.Opener | None = None
            native = GraphLoad(files, options, source, self._graph) if kind == "graph" else None
            if native:
                opener = partial(native.open, stack)
            elif kind == "table":
                opener = inputs.tables(files, options)
            elif kind == "documents":
                opener = inputs.documents(files, options, source, language, stack)
            others = given[len(files) :] if opener else given
            load = Load(
                kind, others, source, skip_bad_lines, triple_filter, language, links_only, lean, opener
            )
            report = load.replacing(target, importer) if replace else load.into(target, importer)
        if native:
            native.finish()
        return report

    def estimate(
        self,
        kind: str,
        *files: Files,
        wikipedia: Files = (),
        links: Files = (),
        redirects: Files = (),
        triples: Files = (),
        names: Files = (),
        titles: Files = (),
        relations: str | Iterable[str] | None = None,
        language: str = "en",
        importer: bool | None = None,
        links_only: bool = False,
        config: FilePath | None = None,
        linker: bool = True,
        **settings: Unpack[TrainingSettings],
    ) -> Estimate:
        """Predicts the time, disk and memory that loading files and training on them would take here.

        It samples the files for a few seconds, starts no server and writes nothing. Data that is in the graph
        already is not counted.

        Args:
            kind: What the files hold, as for `load`.
            *files: Paths or URLs, or lists of them.
            wikipedia: Further files of the kind "wikipedia", as for `load`.
            links: The same for "links".
            redirects: The same for "redirects".
            triples: The same for "triples".
            names: The same for "names".
            titles: The same for "titles".
            relations: For "triples": the relations to keep, as for `load`.
            language: The language of the names, titles or articles, as for `load`.
            importer: Whether the load uses the offline importer. By default, it is as `load` would choose.
            links_only: For "wikipedia": whether no text is stored.
            config: A TOML file of training settings. Keyword arguments override it.
            linker: Whether the linker is trained after the word vectors.
            **settings: Training settings, such as `dim`, `epochs` and `memory`, as for `train`. `lean`
                applies to the load as well.

        Returns:
            What the files hold, what the load and each model's training would take, and whether they fit.

        Raises:
            UsageError: The kind or a setting is unknown, or an input is a pipe or rows, which have no size.
            InputError: A file cannot be read, or its sample holds nothing of this kind.

        Example:
            >>> estimate = graph.estimate("triples", "freebase.nt.gz", lean=True, dim=100)
            >>> estimate.fits, sum(step.seconds for step in estimate.steps)
        """
        from sensegraph.estimating.estimate import estimate
        from sensegraph.estimating.room import Folders
        from sensegraph.ingest.load import Load
        from sensegraph.ingest.triple_filter import TripleFilter
        from sensegraph.training.config import for_training, plan

        if kind not in KINDS:
            raise UsageError(f'There is no kind "{kind}" to estimate. Choose from {", ".join(KINDS)}.')
        planned = plan(None, settings, as_path(config))
        models = {model: for_training(model, given, None) for model, given in planned.items()}
        further = zip(KINDS, [wikipedia, links, redirects, triples, names, titles], strict=False)
        inputs = [*((kind, each) for each in files), *further]
        load = Load(kind, inputs, None, False, TripleFilter(relations, None), language, links_only)
        if load.has_rows:
            raise UsageError(
                "Rows have no known size, so they cannot be estimated. Save them as a file first."
            )
        folders = Folders.of(self._server if self.managed else None, self._cache)
        return estimate(load.files, folders, models, importer, linker)

    def remove(
        self, kind: str, *names: str | Iterable[str], file: FilePath | None = None, source: str | None = None
    ) -> RemoveReport:
        """Removes articles, triples, documents or whole sources. The vectors follow at the next `refresh`.

        Args:
            kind: What to remove: "articles", "triples", "documents" or "source". With "vectors", it takes
                what `write_to` wrote off your own nodes, with its indexes, and writes it no more.
            *names: The articles' titles, the documents' ids, the sources' or the properties' names, or the
                head, relation and tail of each triple in turn.
            file: A file that lists the articles or triples, instead of `names`.
            source: Remove only what this source loaded. A record that another source loaded too then stays.

        Returns:
            How many records were removed, and which were not found.

        Raises:
            UsageError: The kind is unknown, or the arguments do not go with it.
            InputError: The file cannot be read. Nothing was removed.
            UnknownNameError: None of the records, or one of the sources, is in the graph.
            BusyError: Vectors are to be taken off your nodes, and another job holds the graph's lock.

        Example:
            >>> graph.remove("articles", "Alan Turing")
            >>> graph.remove("source", "catalogue")
        """
        from sensegraph.ingest.remove import remove

        self._cached_completer = None
        flat = [name for each in names for name in ([each] if isinstance(each, str) else each)]
        return remove(self._loaded, kind, flat, as_path(file), source)
