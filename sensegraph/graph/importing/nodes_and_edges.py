"""Derives the graph's nodes and edges from the resolved `StagingTables`, and writes them as CSV rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensegraph.captions import relation_name
from sensegraph.core import entity_kinds, keys
from sensegraph.core.columns import NORMAL_MID
from sensegraph.core.vectors import Array
from sensegraph.graph import schema
from sensegraph.graph.importing import lean_claims
from sensegraph.graph.importing.csv_files import CsvFiles
from sensegraph.graph.importing.external_sort import ExternalSort, Spill
from sensegraph.graph.importing.grouping import first_where, joined, sorted_by, starts
from sensegraph.graph.importing.key_numbers import KeyedSpill, zeros
from sensegraph.graph.importing.lean_claims import ImpliedClaims
from sensegraph.graph.importing.staging_tables import StagingTables, titles_in

_PROPERTIES = ("name", "names", "title", "titles", "kind", "kinds")
"""Those of an `Identifier` node, after its `value`."""
_SHARES = ["<1%", *(f"{percent}%" for percent in range(1, 101))]


def write(staging: StagingTables, files: CsvFiles, merged: set[str], lean: bool = False) -> int:
    """Writes all but the `Article` nodes, which were written as they were staged.

    Returns how many distinct links and triples there are, not counting articles' outlinks. One identifier of
    each entity that has several is added to `merged`.
    """
    has_article = zeros(staging.temporary_file, staging.numbers.count, bool)
    keys_by_node = _keys_by_node(staging, files, has_article)
    implied = ImpliedClaims(staging, has_article) if lean else None
    # For each entity's node, on disk: how many facts it has, and the node of its sense or else 0.
    count = staging.entities.ids.stop
    fact_counts = zeros(staging.temporary_file, count, np.uint32)
    added = _links(staging, files, implied) + _facts(staging, files, fact_counts, implied)
    senses = zeros(staging.temporary_file, count, np.int64)
    uses = _mentions(staging, files, senses, lean)
    next_sense = files.new_ids(int(np.count_nonzero(senses)))
    for members in _members(staging, keys_by_node):
        nodes, titles = _entities(members, files, fact_counts)
        nodes = nodes[has_sense := senses[nodes] > 0]
        senses[nodes] = next_sense + np.arange(len(nodes))
        next_sense += len(nodes)
        files.columns("Sense", senses[nodes], titles.filter(has_sense))
        files.columns("REFERS_TO", senses[nodes], nodes)
        merged.update(_identifiers(members, files))
    for chunk in uses.chunks():
        mention, entity, *properties = chunk.columns
        files.columns("HAS_SENSE", mention, senses[entity.to_numpy()], *properties)
    for chunk in staging.redirects.chunks():
        properties = [titles_in(chunk["key"]), titles_in(chunk["target"]), chunk["revision"], chunk["source"]]
        files.columns("REDIRECTS_TO", _add_nodes(files, "Redirect", *properties), staging.nodes(chunk, "key"))
    if lean:
        _add_nodes(files, "SensegraphFormat", [schema.LEAN_FORMAT_VERSION], [True])
    return added


def _add_nodes(files: CsvFiles, label: str, *properties: Any) -> Array:
    """Writes nodes, given as a column for each property, and returns their ids."""
    ids = files.new_ids(count := len(properties[0])) + np.arange(count)
    files.columns(label, ids, *properties)
    return ids


def _keys_by_node(staging: StagingTables, files: CsvFiles, has_article: Array) -> ExternalSort:
    """Collects the rows for `_members`, writes `ABOUT`, and marks the keys that have an article."""
    by_node = ExternalSort(staging.temporary_file())

    def add(key: pa.Array, number: pa.Array, properties: dict[str, pa.Array]) -> None:
        node = staging.entities.nodes[number.to_numpy()].astype(np.int64)
        columns = {"node": node, "number": number, "is_bare": pa.repeat(not properties, len(key)), "key": key}
        missing = pa.nulls(len(key), pa.string())
        by_node.add(pa.table(columns | {name: properties.get(name, missing) for name in _PROPERTIES}))

    for chunk in staging.numbers.keys.with_progress("sort the ids"):
        add(chunk["key"], chunk["number"], {})
    for chunk in staging.identifiers.chunks():
        add(chunk["key"], chunk["key_number"], {name: chunk[name] for name in _PROPERTIES})
    for chunk in staging.articles.chunks():
        add(chunk["key"], chunk["key_number"], {"kind": chunk["kind"]})
        files.columns("ABOUT", chunk["node"], staging.nodes(chunk, "key"))
        has_article[chunk["key_number"].to_numpy()] = True
    return by_node


def _members(staging: StagingTables, by_node: ExternalSort) -> Iterator[pa.Table]:
    """Yields every key once, in the order of its entity's `node` and then in its own.

    A row has the `key`, whether it `is_root` or `is_title`, and the `_PROPERTIES`. A title has only a `kind`,
    which is its article's.
    """
    for chunk in by_node.with_progress("write the entities"):
        rows = sorted_by(chunk, "node", "number", "is_bare")
        rows = rows.take(starts(rows, "number"))
        rows = rows.append_column("is_root", pa.array(staging.entities.is_root(rows["number"].to_numpy())))
        yield rows.append_column("is_title", pc.starts_with(rows["key"], keys.TITLE_PREFIX))


def _entities(members: pa.Table, files: CsvFiles, fact_counts: Array) -> tuple[Array, pa.ChunkedArray]:
    """Writes the entities of these keys, and returns their nodes and their titles."""
    roots, by_entity = members.filter(members["is_root"]), starts(members, "node")
    mid = members["key"].take(
        first_where(pc.match_substring_regex(members["key"], f"^{NORMAL_MID}$"), by_entity)
    )
    name = members["name"].take(first_where(members["name"].is_valid(), by_entity))
    title = titles_in(pc.if_else(roots["is_title"], roots["key"], None))
    title_kinds = (
        pc.if_else(pc.match_substring_regex(title, f"^(?:{pattern})$"), kind, None)
        for kind, pattern in entity_kinds.TITLES.items()
    )
    # An identifier that has a name is a thing of its own, and no mediator.
    own_kind = pc.if_else(roots["name"].is_null(), roots["kind"], None)
    kind = pc.coalesce(own_kind, *title_kinds)
    nodes, id = roots["node"].to_numpy(), pc.coalesce(mid, roots["key"])
    files.columns("Entity", nodes, id, title, mid, pc.coalesce(name, title, id), kind, fact_counts[nodes])
    return nodes, title


def _identifiers(members: pa.Table, files: CsvFiles) -> list[str]:
    """Writes the identifiers among these keys, and returns one for each entity that has several."""
    if not (rows := members.filter(pc.invert(members["is_title"]))).num_rows:
        return []
    ids = _add_nodes(files, "Identifier", *rows.select(["key", *_PROPERTIES]).columns)
    files.columns("IDENTIFIES", ids, rows["node"])
    by_entity = starts(rows, "node")
    several: list[str] = rows["key"].take(by_entity[np.diff(by_entity, append=len(rows)) > 1]).to_pylist()
    return several


def _mentions(staging: StagingTables, files: CsvFiles, senses: Array, lean: bool) -> Spill:
    """Writes the mentions, and marks in `senses` the entities that they lead to.

    Returns the rows of `HAS_SENSE`, which have the entity's node in the place of the sense's.
    """
    uses = Spill(staging.temporary_file())
    for chunk in staging.anchors.with_progress("write the mentions"):
        columns = {"text": chunk["text"], "node": staging.nodes(chunk, "target"), "count": chunk["count"]}
        columns |= {"target": titles_in(chunk["target"]), "number": chunk["target_number"]}
        rows = sorted_by(pa.table(columns), "text", "node", "number")
        by_sense = starts(rows, "text", "node")
        pairs = rows.take(by_sense)
        by_mention = starts(pairs, "text")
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
            "targets": joined(rows["target"], by_sense),
            "counts": joined(rows["count"].cast(pa.string()), by_sense),
        }
        if lean:
            is_title = staging.entities.is_root(rows["number"].to_numpy())
            columns |= {
                each: lean_claims.stored(columns[each], is_title, by_sense) for each in ("targets", "counts")
            }
        uses.add(pa.table(columns))
        senses[pairs["node"].to_numpy()] = 1
    return uses


def _links(staging: StagingTables, files: CsvFiles, implied: ImpliedClaims | None) -> int:
    count = 0
    for edges, claims in _edges(staging, staging.links, "links", implied):
        count += len(claims) - pc.sum(pc.ends_with(claims, "\tarticle")).as_py()
        is_loop = pc.equal(edges["head"], edges["tail"])
        files.columns("LINKS_TO", *edges.filter(pc.invert(is_loop)).columns)
        files.columns("LINKS_TO_SELF", *edges.filter(is_loop).columns)
    return count


def _facts(staging: StagingTables, files: CsvFiles, fact_counts: Array, implied: ImpliedClaims | None) -> int:
    count = 0
    distinct = ExternalSort(
        staging.temporary_file(), lambda rows: rows.group_by(["id", "name"]).aggregate([])
    )
    for edges, claims in _edges(staging, staging.facts, "facts", implied):
        count += len(claims)
        heads, tails = edges["head"].to_numpy(), edges["tail"].to_numpy()
        np.add.at(fact_counts, np.concatenate([heads, tails[heads != tails]]), np.uint32(1))
        relations = pc.dictionary_encode(edges["relation"].combine_chunks())
        names = pa.array(map(relation_name, relations.dictionary.to_pylist()), pa.string())
        distinct.add(pa.table({"id": relations.dictionary, "name": names}))
        name = pa.nulls(len(heads)) if implied else names.take(relations.indices)
        files.columns("FACT", heads, tails, edges["relation"], name, edges["claims"])
    for chunk in distinct.chunks():
        _add_nodes(files, "Relation", *sorted_by(chunk, "id").columns)
    return count


def _edges(
    staging: StagingTables, staged: KeyedSpill, what: str, implied: ImpliedClaims | None
) -> Iterator[tuple[pa.Table, pa.ChunkedArray]]:
    """Yields distinct edges, in parts, each with a column of all their distinct claims.

    An edge has the nodes `head` and `tail`, a `relation` if it is a fact, and its `claims` as one cell.
    `what` names the edges in the progress. `implied` is given for a lean graph, whose claims name no source.
    """
    by_head = ExternalSort(staging.temporary_file())
    for chunk in staged.with_progress(f"sort the {what}"):
        columns = {end: staging.nodes(chunk, end) for end in ("head", "tail")}
        claim = pc.binary_join_element_wise(
            "" if implied else chunk["source"], chunk["head"], chunk["tail"], "\t"
        )
        if "relation" in chunk.column_names:
            columns["relation"] = chunk["relation"]
        else:
            claim = pc.binary_join_element_wise(claim, chunk["suffix"], "")
        is_implied = implied.of_edges(chunk) if implied else np.zeros(len(chunk), bool)
        by_head.add(pa.table(columns | {"claim": claim, "is_implied": is_implied}))
    for chunk in by_head.with_progress(f"write the {what}"):
        names = chunk.column_names[:-1]
        rows = sorted_by(chunk, *names)
        rows = rows.take(starts(rows, *names))
        by_edge = starts(rows, *names[:-1])
        edges = rows.select(names[:-1]).take(by_edge)
        cells = joined(rows["claim"], by_edge)
        if implied:
            cells = lean_claims.stored(cells, rows["is_implied"].to_numpy(), by_edge)
        yield edges.append_column("claims", cells), rows["claim"]
