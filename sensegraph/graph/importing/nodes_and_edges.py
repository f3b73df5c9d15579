"""Derives the graph's nodes and edges from the resolved `StagingTables`, and writes them as CSV rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensegraph.core import entity_kinds, keys
from sensegraph.core.vectors import Array
from sensegraph.graph.importing.csv_files import DELIMITER, CsvFiles
from sensegraph.graph.importing.external_sort import ExternalSort, Spill
from sensegraph.graph.importing.staging_tables import StagingTables, title_keys
from sensegraph.graph.writing.edges import relation_name

_TABLES = """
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
CREATE TABLE relation (id PRIMARY KEY, name) WITHOUT ROWID;
"""
_ENTITIES = """
SELECT key.node, key.key, (SELECT kind FROM article WHERE article.key = key.key),
  (SELECT min(key) FROM identifier WHERE node = key.node AND is_mid(key)),
  (SELECT name FROM identifier WHERE node = key.node AND name IS NOT NULL ORDER BY key),
  (SELECT kind FROM identifier WHERE node = key.node AND name IS NULL)
FROM key WHERE is_root
"""
_ABOUT = "SELECT number, node FROM article JOIN key USING (key)"
_POINTERS = {
    ("Redirect", "REDIRECTS_TO"): """
        SELECT node, substr(key, 6), substr(target, 6), revision, source
        FROM redirect JOIN key USING (key)""",
    ("Identifier", "IDENTIFIES"): "SELECT node, key, name, names, title, titles, kind, kinds FROM identifier",
}
_SHARES = ["<1%", *(f"{percent}%" for percent in range(1, 101))]


def write(staging: StagingTables, files: CsvFiles) -> int:
    """Writes all but the `Article` nodes, which were written as they were staged.

    Returns how many distinct links and triples there are, not counting articles' outlinks.
    """
    staging.database.create_function("is_mid", 1, keys.is_mid, deterministic=True)
    staging.database.executescript(_TABLES)
    # For each entity's node, on disk: how many facts it has, and the node of its sense or else 0.
    fact_counts, senses = np.memmap(
        staging.temporary_file(), np.int64, "w+", shape=(2, staging.entities.stop + 1)
    )
    added = _links(staging, files) + _facts(staging, files, fact_counts)
    uses = _mentions(staging, files, senses)
    _entities(staging, files, fact_counts, senses)
    for chunk in uses.chunks():
        mention, entity, *properties = chunk.columns
        files.columns("HAS_SENSE", mention, senses[entity.to_numpy()], *properties)
    for columns in staging.columns(_ABOUT):
        files.columns("ABOUT", *columns)
    for (label, type), query in _POINTERS.items():
        for nodes, *properties in staging.columns(query):
            files.columns(type, _add_nodes(files, label, *properties), nodes)
    return added


def _add_nodes(files: CsvFiles, label: str, *properties: Any) -> Array:
    """Writes nodes, given as a column for each property, and returns their ids."""
    ids = files.new_ids(count := len(properties[0])) + np.arange(count)
    files.columns(label, ids, *properties)
    return ids


def _entities(staging: StagingTables, files: CsvFiles, fact_counts: Array, senses: Array) -> None:
    """Writes the entities, and a sense for each that is marked in `senses`, whose id replaces the mark."""
    for ids, *texts in staging.columns(_ENTITIES):
        nodes = np.array(ids)
        root, page_kind, mid, name, own_kind = (pa.array(each, pa.string()) for each in texts)
        is_title = pc.starts_with(root, keys.TITLE_PREFIX)
        title = pc.if_else(is_title, pc.utf8_slice_codeunits(root, len(keys.TITLE_PREFIX)), None)
        title_kinds = (
            pc.if_else(pc.match_substring_regex(title, f"^(?:{pattern})$"), kind, None)
            for kind, pattern in entity_kinds.TITLES.items()
        )
        kind = pc.if_else(is_title, pc.coalesce(page_kind, *title_kinds), own_kind)
        id = pc.coalesce(mid, root)
        files.columns("Entity", nodes, id, title, mid, pc.coalesce(name, title, id), kind, fact_counts[nodes])
        nodes = nodes[has_sense := senses[nodes] > 0]
        senses[nodes] = _add_nodes(files, "Sense", title.filter(has_sense))
        files.columns("REFERS_TO", senses[nodes], nodes)


def _mentions(staging: StagingTables, files: CsvFiles, senses: Array) -> Spill:
    """Writes the mentions, and marks in `senses` the entities that they lead to.

    Returns the rows of `HAS_SENSE`, which have the entity's node in the place of the sense's.
    """
    uses = Spill(staging.temporary_file())
    for chunk in staging.anchors.chunks():
        rows = _sorted(
            text=chunk["text"],
            node=staging.nodes(title_keys(chunk["target"])),
            target=chunk["target"],
            count=chunk["count"],
        )
        by_sense = _starts(rows, "text", "node")
        pairs = rows.take(by_sense)
        by_mention = _starts(pairs, "text")
        counts = np.add.reduceat(rows["count"].to_numpy(), by_sense)
        totals, sense_counts = np.add.reduceat(counts, by_mention), np.diff(by_mention, append=len(counts))
        ids = _add_nodes(files, "Mention", pairs["text"].take(by_mention), totals, sense_counts)
        totals = totals.repeat(sense_counts)
        percent = np.where(100 * counts < totals, 0, np.floor(100 * counts / totals + 0.5)).astype(int)
        columns = {
            "mention": ids.repeat(sense_counts),
            "entity": pairs["node"],
            "count": counts,
            "prior": counts / totals,
            "share": pa.array(_SHARES).take(percent),
            "targets": _joined(rows["target"], by_sense),
            "counts": _joined(rows["count"].cast(pa.string()), by_sense),
        }
        uses.add(pa.table(columns))
        senses[pairs["node"].to_numpy()] = 1
    return uses


def _links(staging: StagingTables, files: CsvFiles) -> int:
    count = 0
    for edges, claims in _edges(staging, staging.links):
        count += len(claims) - pc.sum(pc.ends_with(claims, "\tarticle")).as_py()
        is_loop = pc.equal(edges["head"], edges["tail"])
        files.columns("LINKS_TO", *edges.filter(pc.invert(is_loop)).columns)
        files.columns("LINKS_TO_SELF", *edges.filter(is_loop).columns)
    return count


def _facts(staging: StagingTables, files: CsvFiles, fact_counts: Array) -> int:
    count = 0
    for edges, claims in _edges(staging, staging.facts):
        count += len(claims)
        heads, tails = edges["head"].to_numpy(), edges["tail"].to_numpy()
        np.add.at(fact_counts, np.concatenate([heads, tails[heads != tails]]), 1)
        relations = pc.dictionary_encode(edges["relation"].combine_chunks())
        names = {relation: relation_name(relation) for relation in relations.dictionary.to_pylist()}
        staging.database.executemany("INSERT OR IGNORE INTO relation VALUES (?, ?)", names.items())
        name = pa.array(list(names.values())).take(relations.indices)
        files.columns("FACT", heads, tails, edges["relation"], name, edges["claims"])
    for columns in staging.columns("SELECT id, name FROM relation"):
        _add_nodes(files, "Relation", *columns)
    return count


def _edges(staging: StagingTables, staged: Spill) -> Iterator[tuple[pa.Table, pa.ChunkedArray]]:
    """Yields distinct edges, in parts, each with a column of all their distinct claims.

    An edge has the nodes `head` and `tail`, a `relation` if it is a fact, and its `claims` as one cell.
    """
    by_head = ExternalSort(staging.temporary_file())
    for chunk in staged.chunks():
        columns = {end: staging.nodes(chunk[end]) for end in ("head", "tail")}
        claim = pc.binary_join_element_wise(chunk["source"], chunk["head"], chunk["tail"], "\t")
        if "relation" in chunk.column_names:
            columns["relation"] = chunk["relation"]
        else:
            claim = pc.binary_join_element_wise(claim, chunk["suffix"], "")
        by_head.add(pa.table(columns | {"claim": claim}))
    for chunk in by_head.chunks():
        names = chunk.column_names
        rows = _sorted(**{name: chunk[name] for name in names})
        rows = rows.take(_starts(rows, *names))
        starts = _starts(rows, *names[:-1])
        edges = rows.select(names[:-1]).take(starts)
        yield edges.append_column("claims", _joined(rows["claim"], starts)), rows["claim"]


def _sorted(**columns: Any) -> pa.Table:
    """Returns a table of these columns, sorted by each in turn."""
    return pa.table(columns).combine_chunks().sort_by([(name, "ascending") for name in columns])


def _starts(rows: pa.Table, *names: str) -> Array:
    """Returns the first row of each run of rows that agree in these columns."""
    differs = (pc.not_equal(rows[name][1:], rows[name][:-1]).to_numpy() for name in names)
    return np.flatnonzero(np.append(True, np.logical_or.reduce(list(differs))))


def _joined(texts: pa.ChunkedArray, starts: Array) -> pa.Array:
    """Returns one cell for each run of texts, which lists them."""
    offsets = np.append(starts, len(texts)).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, texts.combine_chunks()), DELIMITER)
