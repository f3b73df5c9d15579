"""Writes and retracts links and facts.

An edge records its provenance in the property `claims`. A *claim* names a source and the two keys as that
source wrote them. So the edge can be moved when entities merge or split, and it is deleted with its last
claim. A lean graph stores few of them, as `lean.py` explains.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from sensegraph.captions import relation_name
from sensegraph.graph import schema
from sensegraph.graph.writing import lean
from sensegraph.graph.writing.transaction import WriteTransaction


def claim(source: str, head: str, tail: str, from_article: bool = False) -> str:
    """Returns a claim: the source and both keys with tabs between, then "article" for an article's link."""
    return f"{source}\t{head}\t{tail}" + ("\tarticle" if from_article else "")


def add_links(tx: WriteTransaction, claims: Collection[str]) -> int:
    """Adds links from their claims, and returns how many of the claims are new."""
    if not claims:
        return 0
    nodes = tx.locate_or_create(keys_in(claims))
    if tx.is_lean:
        edges = lean.with_implied_links(tx, by_pair(lean.without_sources(claims), nodes))
    else:
        edges = by_pair(claims, nodes)
    loops = [edge for edge in edges if edge[0] == edge[1]]
    outlinks = [edge for edge in edges if edge[0] != edge[1]]
    queries = (("load/add_links", outlinks), ("load/add_self_links", loops))
    return sum(tx.statements.value(query, edges=rows) for query, rows in queries if rows)


def add_facts(tx: WriteTransaction, claims: dict[str, set[str]]) -> int:
    """Adds facts from the claims of each relation, and returns how many of the claims are new."""
    if not claims:
        return 0
    nodes = tx.locate_or_create(key for group in claims.values() for key in keys_in(group))
    if tx.is_lean:
        pairs = [by_pair(lean.without_sources(group), nodes) for group in claims.values()]
        groups = lean.with_implied_facts(tx, pairs)
    else:
        groups = [by_pair(group, nodes) for group in claims.values()]
    relations = [
        {"id": relation, "name": relation_name(relation), "edges": edges}
        for relation, edges in zip(claims, groups, strict=True)
    ]
    options = {"lean": tx.is_lean, "with_vectors": schema.has_fact_vectors(tx.statements)}
    added: int = tx.statements.value("load/add_facts", relations=relations, **options)
    if added:
        tx.statements.rows("load/count_facts", nodes=list(set(nodes.values())))
    return added


def retract(tx: WriteTransaction, claims: Collection[tuple[str, str]]) -> None:
    """Removes claims from their edges. Each is given as (claim, relation), and a link's relation is ""."""
    nodes = tx.locate(keys_in(claim for claim, _ in claims))
    edges = defaultdict(list)
    for claim, relation in claims:
        _, head, tail = claim.split("\t")
        edges[nodes.get(head), nodes.get(tail), relation].append(claim)
    tx.statements.rows("load/retract_edges", edges=[[*edge, group] for edge, group in edges.items()])
    if any(relation for _, relation in claims):
        tx.statements.rows("load/count_facts", nodes=list(set(nodes.values())))
    tx.maybe_orphaned.update(nodes.values())


def reattach(tx: WriteTransaction, nodes: list[str]) -> None:
    """Moves the links and facts of these entities to the nodes that their keys now belong to."""
    deleted = {
        relation: {claim for edge in edges for claim in edge}
        for relation, edges in tx.statements.rows("load/delete_edges", nodes=nodes)
    }
    add_links(tx, deleted.pop(None, set()))
    add_facts(tx, deleted)
    tx.statements.rows("load/count_facts", nodes=nodes)


def keys_in(claims: Iterable[str]) -> set[str]:
    return {key for claim in claims for key in claim.split("\t")[1:3]}


def by_pair(claims: Iterable[str], nodes: dict[str, str]) -> list[list[Any]]:
    """Groups claims into rows of [head node, tail node, claims]."""
    edges = defaultdict(list)
    for claim in sorted(set(claims)):
        _, head, tail, *_ = claim.split("\t")
        edges[nodes[head], nodes[tail]].append(claim)
    return [[head, tail, claims] for (head, tail), claims in edges.items()]
