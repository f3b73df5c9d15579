"""Collects records in temporary SQLite tables, and works out which entity each key belongs to."""

import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sensegraph.core import keys
from sensegraph.core.records import Article, Batch, Link, Page, Record, Redirect, Triple
from sensegraph.graph.importing.csv_files import CsvFiles
from sensegraph.graph.writing import articles, entity_resolution, identifiers, mentions

LONGEST_TEXT = 1_000_000
"""The longest article to import. The importer's field buffer has 4 million characters; a quote takes two."""
_TABLES = """
CREATE TABLE page (title PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE article (key, number, kind);
CREATE TABLE redirect (key, target, revision, source);
CREATE TABLE description (key, field, value, source, PRIMARY KEY (key, field)) WITHOUT ROWID;
CREATE TABLE link (head, tail, source, suffix);
CREATE TABLE fact (head, relation, tail, source);
CREATE TABLE anchor (text, target, count);
CREATE TABLE deferred (batch);
"""
_KEYS = """
CREATE TABLE pointer (key PRIMARY KEY, target) WITHOUT ROWID;
INSERT INTO pointer SELECT key, target FROM redirect
UNION ALL SELECT key, 'wiki:' || value FROM description WHERE field = 'title';
CREATE TABLE key (key PRIMARY KEY, node, is_root) WITHOUT ROWID;
INSERT INTO key SELECT key, row_number() OVER (), 1 FROM (
  SELECT key FROM (
    SELECT key FROM article UNION ALL SELECT key FROM description UNION ALL SELECT key FROM pointer
    UNION ALL SELECT target FROM pointer UNION ALL SELECT head FROM link WHERE suffix = ''
    UNION ALL SELECT tail FROM link UNION ALL SELECT head FROM fact UNION ALL SELECT tail FROM fact
  ) GROUP BY key
);
"""
_CHAINED = "SELECT a.key, a.target, b.target FROM pointer a JOIN pointer b ON b.key = a.target"
_MERGE = """
UPDATE key SET is_root = 0, node = root.node FROM pointer JOIN key AS root ON root.key = pointer.target
WHERE key.key = pointer.key AND pointer.key <> pointer.target
"""


class StagingTables:
    """The records of an import, on disk.

    Only the first page with each title, and the first name, title or kind of each identifier, is imported.
    Further ones are deferred, so that `graph.writing` can decide between them and the first.
    """

    def __init__(self, database: sqlite3.Connection, files: CsvFiles) -> None:
        self._database, self._files = database, files
        self._articles = 0
        self.added = 0
        """How many records were added, apart from links and facts, whose duplicates are found at the end."""
        database.executescript(_TABLES)

    def add(self, source: str, records: list[Record]) -> None:
        rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        deferred: list[Record] = []
        for record in records:
            if isinstance(record, Triple):
                rows["fact"].append((*record, source))
            elif isinstance(record, Link):
                rows["link"].append((*map(keys.of_title, record), source, ""))
            elif isinstance(record, identifiers.Description) and self._is_first_description(record, source):
                self.added += 1
            elif isinstance(record, Page) and self._is_first_page(record):
                self._add_page(record, source, rows)
                self.added += 1
            else:
                deferred.append(record)
        if deferred:
            rows["deferred"].append((pickle.dumps((source, deferred)),))
        for table, values in rows.items():
            self._database.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(values[0]))})", values
            )

    def resolve(self) -> None:
        """Fills the table `key`, which maps each key to its entity's node.

        A pointer leads from a redirect or an identifier to a title. Only chains of pointers are held in
        memory.
        """
        self._database.executescript(_KEYS)
        chained = {}
        for key, target, further in self._database.execute(_CHAINED):
            chained[key], chained[target] = target, further
        self._database.executemany(
            "UPDATE pointer SET target = ? WHERE key = ?",
            ((root, key) for key, root in entity_resolution.roots(chained).items()),
        )
        self._database.execute(_MERGE)

    def deferred(self) -> Iterator[Batch]:
        """Yields the batches of records that were not imported."""
        return (pickle.loads(batch) for (batch,) in self._database.execute("SELECT batch FROM deferred"))

    def _is_first_description(self, record: identifiers.Description, source: str) -> bool:
        row = record.identifier, identifiers.FIELDS[type(record)], identifiers.value_of(record), source
        return bool(
            self._database.execute("INSERT OR IGNORE INTO description VALUES (?, ?, ?, ?)", row).rowcount
        )

    def _is_first_page(self, page: Page) -> bool:
        first = self._database.execute("INSERT OR IGNORE INTO page VALUES (?)", (page.title,)).rowcount
        return bool(first) and (isinstance(page, Redirect) or _fits(page))

    def _add_page(self, page: Page, source: str, rows: dict[str, list[tuple[Any, ...]]]) -> None:
        key = keys.of_title(page.title)
        if isinstance(page, Redirect):
            rows["redirect"].append((key, keys.of_title(page.target), page.revision, source))
            return
        page = articles.as_stored(page)
        self._articles += 1
        self._files.article(self._articles, articles.properties(page, [source]))
        rows["article"].append((key, self._articles, page.kind))
        if page.outlinks:
            rows["link"] += [(key, keys.of_title(target), source, "\tarticle") for target in page.outlinks]
        for (text, target), count in mentions.count_anchors(page.text, page.anchors, page.language).items():
            rows["anchor"].append((text, target, count))


def _fits(article: Article) -> bool:
    """Returns whether the importer can take this article."""
    length = len(article.text) + sum(len(anchor.target) + 1 for anchor in article.anchors)
    return length <= LONGEST_TEXT and "\0" not in article.text
