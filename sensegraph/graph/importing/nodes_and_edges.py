"""Derives the graph's nodes and edges from the resolved `StagingTables`, and writes them as CSV rows."""

import math
import sqlite3
from collections import defaultdict
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from sensegraph.core import entity_kinds, keys
from sensegraph.graph.importing.csv_files import DELIMITER, CsvFiles, joined
from sensegraph.graph.writing.edges import relation_name

_ENDS = "CROSS JOIN key AS a ON a.key = head CROSS JOIN key AS b ON b.key = tail"
_CLAIM = "source || char(9) || head || char(9) || tail"
_LINKS = f"SELECT a.node, b.node, group_concat({_CLAIM} || suffix, char(31)) FROM link {_ENDS} GROUP BY 1, 2"
_TABLES = f"""
CREATE TABLE edge AS SELECT a.node AS a, b.node AS b, relation, group_concat({_CLAIM}, char(31)) AS claims
FROM fact {_ENDS} GROUP BY 1, 2, 3;
DROP TABLE fact;
CREATE TABLE degree (node INTEGER PRIMARY KEY, count);
INSERT INTO degree SELECT a, count(*)
FROM (SELECT a FROM edge UNION ALL SELECT b FROM edge WHERE a <> b) GROUP BY a;
CREATE TABLE identifier AS SELECT key.key, node,
  name.value AS name, name.source || char(9) || name.value AS names,
  title.value AS title, title.source || char(9) || title.value AS titles,
  kind.value AS kind, kind.source || char(9) || kind.value AS kinds
FROM key LEFT JOIN description AS name ON (name.key, name.field) = (key.key, 'name')
  LEFT JOIN description AS title ON (title.key, title.field) = (key.key, 'title')
  LEFT JOIN description AS kind ON (kind.key, kind.field) = (key.key, 'kind')
WHERE key.key NOT GLOB 'wiki:*';
CREATE INDEX of_node ON identifier (node, key);
CREATE INDEX of_key ON article (key, kind);
CREATE TABLE sense (node INTEGER PRIMARY KEY);
"""
_ENTITIES = """
SELECT key.node, key.key, coalesce(degree.count, 0), (SELECT kind FROM article WHERE article.key = key.key),
  (SELECT min(key) FROM identifier WHERE node = key.node AND is_mid(key)),
  (SELECT name FROM identifier WHERE node = key.node AND name IS NOT NULL ORDER BY key),
  (SELECT kind FROM identifier WHERE node = key.node AND name IS NULL)
FROM key LEFT JOIN degree USING (node) WHERE is_root
"""
_ANCHORS = """
SELECT text, node, target, count FROM (SELECT text, target, sum(count) AS count FROM anchor GROUP BY 1, 2)
CROSS JOIN key ON key = 'wiki:' || target ORDER BY 1, 3
"""
_DIRECT_QUERIES = {
    "ABOUT": "SELECT number, node FROM article JOIN key USING (key)",
    "Redirect": "SELECT rowid, substr(key, 6), substr(target, 6), revision, source FROM redirect",
    "REDIRECTS_TO": "SELECT redirect.rowid, node FROM redirect JOIN key USING (key)",
    "Identifier": "SELECT rowid, key, name, names, title, titles, kind, kinds FROM identifier",
    "IDENTIFIES": "SELECT rowid, node FROM identifier",
    "Sense": "SELECT node, substr(key, 6) FROM key WHERE is_root AND node IN sense",
    "REFERS_TO": "SELECT node, node FROM sense",
}


def write(database: sqlite3.Connection, files: CsvFiles) -> int:
    """Writes all but the `Article` nodes, which were written as they were staged.

    Returns how many distinct links and triples there are, not counting articles' outlinks.
    """
    database.create_function("is_mid", 1, keys.is_mid, deterministic=True)
    database.executescript(_TABLES)
    _entities(database, files)
    _mentions(database, files)
    for name, query in _DIRECT_QUERIES.items():
        files.rows(name, database.execute(query))
    return _links(database, files) + _facts(database, files)


def _entities(database: sqlite3.Connection, files: CsvFiles) -> None:
    for node, root, facts, page_kind, mid, name, own_kind in database.execute(_ENTITIES):
        title = keys.title_in(root)
        kind = (page_kind or entity_kinds.of_title(title)) if title else own_kind
        files.row("Entity", node, mid or root, title, mid, name or title or mid or root, kind, facts)


def _mentions(database: sqlite3.Connection, files: CsvFiles) -> None:
    for number, (text, rows) in enumerate(groupby(database.execute(_ANCHORS), itemgetter(0))):
        senses: dict[int, dict[str, int]] = defaultdict(dict)
        total = 0
        for _, node, target, count in rows:
            senses[node][target] = count
            total += count
        files.row("Mention", number, text, total, len(senses))
        for node, counts in senses.items():
            count = sum(counts.values())
            share = "<1%" if 100 * count < total else f"{math.floor(100 * count / total + 0.5)}%"
            files.row(
                "HAS_SENSE",
                number,
                node,
                count,
                count / total,
                share,
                joined(counts),
                joined(counts.values()),
            )
            database.execute("INSERT OR IGNORE INTO sense VALUES (?)", (node,))


def _links(database: sqlite3.Connection, files: CsvFiles) -> int:
    count = 0
    for head, tail, listed in database.execute(_LINKS):
        claims = _distinct(listed)
        count += sum(not claim.endswith("\tarticle") for claim in claims)
        files.row("LINKS_TO_SELF" if head == tail else "LINKS_TO", head, tail, DELIMITER.join(claims))
    return count


def _facts(database: sqlite3.Connection, files: CsvFiles) -> int:
    count, named = 0, lru_cache(1 << 16)(relation_name)
    for head, tail, relation, listed in database.execute("SELECT * FROM edge"):
        count += len(claims := _distinct(listed))
        files.row("FACT", head, tail, relation, named(relation), DELIMITER.join(claims))
    for number, (relation,) in enumerate(database.execute("SELECT DISTINCT relation FROM edge")):
        files.row("Relation", number, relation, named(relation))
    return count


def _distinct(claims: str) -> list[str]:
    return sorted(set(claims.split(DELIMITER))) if DELIMITER in claims else [claims]
