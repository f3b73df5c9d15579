"""Collects records in temporary files, and works out which entity each key belongs to."""

import json
import pickle
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensegraph.core import keys
from sensegraph.core.records import Article, Batch, Link, Page, Record, Redirect, Triple
from sensegraph.core.vectors import Array
from sensegraph.graph.importing.csv_files import CsvFiles
from sensegraph.graph.importing.external_sort import ExternalSort, Spill
from sensegraph.graph.writing import articles, entity_resolution, identifiers, mentions

LONGEST_TEXT = 1_000_000
"""The longest article to import. The importer's buffer has 4 million characters; a quote takes two."""
OFFSETS_LENGTH = 17
"""The most characters that an anchor's offsets and delimiters take in such an article's row."""
ROWS_AT_ONCE = 50_000
_TABLES = """
CREATE TABLE page (title PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE article (key, number, kind);
CREATE TABLE redirect (key, target, revision, source);
CREATE TABLE description (key, field, value, source, PRIMARY KEY (key, field)) WITHOUT ROWID;
CREATE TABLE deferred (batch);
"""
_POINTERS = """
CREATE TABLE pointer (key PRIMARY KEY, target) WITHOUT ROWID;
INSERT INTO pointer SELECT key, target FROM redirect
UNION ALL SELECT key, 'wiki:' || value FROM description WHERE field = 'title';
CREATE TABLE key (key PRIMARY KEY, node, is_root) WITHOUT ROWID;
"""
_CHAINED = "SELECT a.key, a.target, b.target FROM pointer a JOIN pointer b ON b.key = a.target"
_OTHER_KEYS = """
SELECT key, key <> target FROM pointer UNION ALL SELECT target, 0 FROM pointer
UNION ALL SELECT key, 0 FROM article UNION ALL SELECT key, 0 FROM description
"""
_ADD_ROOTS = "INSERT INTO key SELECT value, ? + json.key, 1 FROM json_each(?) AS json"
_ADD_MERGED = """
INSERT INTO key SELECT pointer.key, root.node, 0 FROM pointer JOIN key AS root ON root.key = pointer.target
WHERE pointer.key <> pointer.target
"""
_NODES = """
SELECT group_concat(json.key || ',' || node) FROM json_each(?) AS json CROSS JOIN key ON key.key = json.value
"""


class StagingTables:
    """The records of an import, on disk.

    Pages, identifiers and keys are in SQLite, to be looked up. Links, facts and anchors, which are many more,
    are in Arrow tables, so that no Python code runs for each of them once they are staged.

    Only the first page with each title, and the first name, title or kind of each identifier, is imported.
    Further ones are deferred, so that `graph.writing` can decide between them and the first.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        files: CsvFiles,
        stack: ExitStack,
        on_articles: Callable[[list[dict[str, Any]]], None] = lambda _: None,
    ) -> None:
        """The temporary files are deleted when `stack` is closed. `imported` describes `on_articles`."""
        self._on_articles = on_articles
        self.database, self._files, self._stack = database, files, stack
        self.links, self.facts = Spill(self.temporary_file()), Spill(self.temporary_file())
        """Both have the columns `head`, `tail` and `source`. A link has `suffix`, and a fact `relation`."""
        self.anchors = ExternalSort(self.temporary_file(), _combined(["text", "target"], "count", "sum"))
        self._keys = ExternalSort(self.temporary_file(), _combined(["key"], "is_merged", "max"))
        self.entities = range(0)
        """The ids of the entities' nodes, once `resolve` has been called."""
        self.added = 0
        """How many records were added, apart from links and facts, whose duplicates are found at the end."""
        database.executescript(_TABLES)

    def temporary_file(self) -> IO[bytes]:
        return self._stack.enter_context(tempfile.TemporaryFile())

    def add(self, source: str, records: list[Record]) -> None:
        kept: dict[type, list[Any]] = defaultdict(list)
        deferred: list[Record] = []
        for record in records:
            if isinstance(record, Triple | Link):
                kept[type(record)].append(record)
            elif isinstance(record, identifiers.Description) and self._is_first_description(record, source):
                self.added += 1
            elif isinstance(record, Page) and self._is_first_page(record):
                kept[type(record)].append(record)
                self.added += 1
            else:
                deferred.append(record)
        if deferred:
            self.database.execute("INSERT INTO deferred VALUES (?)", (pickle.dumps((source, deferred)),))
        if kept[Triple]:
            heads, relations, tails = map(_texts, zip(*kept[Triple], strict=True))
            self._add_edges(self.facts, heads, tails, source, relation=relations)
        if kept[Link]:
            titles, targets = zip(*kept[Link], strict=True)
            self._add_links(titles, targets, source, "")
        if kept[Article]:
            self._add_articles(list(map(articles.as_stored, kept[Article])), source)
        self.database.executemany(
            "INSERT INTO redirect VALUES (?, ?, ?, ?)",
            ((*map(keys.of_title, each[:2]), each.revision, source) for each in kept[Redirect]),
        )

    def resolve(self) -> None:
        """Fills the table `key`, which maps each key to its entity's node.

        A pointer leads from a redirect or an identifier to a title. Only chains of pointers are held in
        memory.
        """
        self.database.executescript(_POINTERS)
        chained = {}
        for key, target, further in self.database.execute(_CHAINED):
            chained[key], chained[target] = target, further
        self.database.executemany(
            "UPDATE pointer SET target = ? WHERE key = ?",
            ((root, key) for key, root in entity_resolution.roots(chained).items()),
        )
        for others, is_merged in self.columns(_OTHER_KEYS):
            self._keys.add(pa.table({"key": _texts(others), "is_merged": np.array(is_merged, bool)}))
        first = self._files.new_ids(0)
        for chunk in self._keys.chunks():
            roots = chunk.filter(pc.invert(chunk["is_merged"])).sort_by("key")["key"]
            self.database.execute(_ADD_ROOTS, (self._files.new_ids(len(roots)), _json(roots)))
        self.entities = range(first, self._files.new_ids(0))
        self.database.execute(_ADD_MERGED)

    def nodes(self, wanted: pa.ChunkedArray) -> Array:
        """Returns the node of each key. Each distinct one is looked up once, in order, which is quickest."""
        encoded = pc.dictionary_encode(wanted.combine_chunks())
        order = pc.sort_indices(encoded.dictionary)
        [listed] = self.database.execute(_NODES, (_json(encoded.dictionary.take(order)),)).fetchone()
        places, found = np.fromstring(listed, np.int64, sep=",").reshape(len(order), 2).T
        nodes = np.empty_like(found)
        nodes[order.to_numpy()[places]] = found
        return np.asarray(nodes[encoded.indices.to_numpy()])

    def columns(self, query: str) -> Iterator[list[tuple[Any, ...]]]:
        """Yields the result of an SQL query in parts, each as a list of columns."""
        cursor = self.database.execute(query)
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            yield list(zip(*rows, strict=True))

    def deferred(self) -> Iterator[Batch]:
        """Yields the batches of records that were not imported."""
        return (pickle.loads(batch) for (batch,) in self.database.execute("SELECT batch FROM deferred"))

    def _is_first_description(self, record: identifiers.Description, source: str) -> bool:
        row = record.identifier, identifiers.FIELDS[type(record)], identifiers.value_of(record), source
        return bool(
            self.database.execute("INSERT OR IGNORE INTO description VALUES (?, ?, ?, ?)", row).rowcount
        )

    def _is_first_page(self, page: Page) -> bool:
        first = self.database.execute("INSERT OR IGNORE INTO page VALUES (?)", (page.title,)).rowcount
        return bool(first) and (isinstance(page, Redirect) or _fits(page))

    def _add_articles(self, pages: list[Article], source: str) -> None:
        nodes = [articles.properties(page, [source]) for page in pages]
        self._on_articles(nodes)
        ids = self._files.articles(nodes)
        self.database.executemany(
            "INSERT INTO article VALUES (?, ?, ?)",
            ((keys.of_title(page.title), id, page.kind) for page, id in zip(pages, ids, strict=True)),
        )
        titles: list[str] = []
        targets: list[str] = []
        anchors: list[tuple[str, str]] = []
        for page in pages:
            titles += [page.title] * len(page.outlinks)
            targets += page.outlinks
            anchors += mentions.anchor_pairs(page.text, page.anchors, page.language)
        self._add_links(titles, targets, source, "\tarticle")
        columns = {"text": _texts([text for text, _ in anchors]), "target": _texts([to for _, to in anchors])}
        self.anchors.add(pa.table(columns | {"count": np.ones(len(anchors), np.int64)}))

    def _add_links(self, titles: Sequence[str], targets: Sequence[str], source: str, suffix: str) -> None:
        heads, tails = title_keys(_texts(titles)), title_keys(_texts(targets))
        self._add_edges(self.links, heads, tails, source, suffix=pa.repeat(suffix, len(heads)))

    def _add_edges(
        self, edges: Spill, heads: pa.Array, tails: pa.Array, source: str, **more: pa.Array
    ) -> None:
        edges.add(pa.table({"head": heads, "tail": tails, "source": pa.repeat(source, len(heads)), **more}))
        ends = pc.unique(pa.chunked_array([heads, tails]))
        self._keys.add(pa.table({"key": ends, "is_merged": np.zeros(len(ends), bool)}))


def title_keys(titles: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(keys.TITLE_PREFIX, titles, "")


def _texts(texts: Sequence[str]) -> pa.Array:
    return pa.array(texts, pa.string())


def _json(texts: pa.Array) -> str:
    """Returns a list that SQLite's `json_each` reads several times faster than it takes single rows."""
    return json.dumps(texts.to_numpy(zero_copy_only=False).tolist(), ensure_ascii=False)


def _combined(by: list[str], column: str, function: str) -> Callable[[pa.Table], pa.Table]:
    """Returns a function that makes one row of all those that agree in the columns `by`."""

    def combine(rows: pa.Table) -> pa.Table:
        groups = rows.group_by(by, use_threads=False).aggregate([(column, function)])
        return groups.select([*by, f"{column}_{function}"]).rename_columns([*by, column])

    return combine


def _fits(article: Article) -> bool:
    """Returns whether the importer can take this article."""
    length = len(article.text) + sum([len(target) + OFFSETS_LENGTH for _, _, target in article.anchors])
    return length <= LONGEST_TEXT and "\0" not in article.text
