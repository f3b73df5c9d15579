"""Links and facts. An edge lists its *claims*: who said so, and between which keys as written."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from sensegraph.graph.writing.transaction import WriteTransaction


def claim(source: str, head: str, tail: str, from_article: bool = False) -> str:
    return f"{source}\t{head}\t{tail}" + ("\tarticle" if from_article else "")


def add_links(tx: WriteTransaction, claims: Collection[str]) -> int:
    """Returns how many of the claims are new."""
    edges = by_pair(claims, tx.locate_or_create(keys_in(claims)))
    loops = [edge for edge in edges if edge[0] == edge[1]]
    outlinks = [edge for edge in edges if edge[0] != edge[1]]
    queries = (("load/add_links", outlinks), ("load/add_self_links", loops))
    return sum(tx.statements.value(query, edges=rows) for query, rows in queries if rows)


def add_facts(tx: WriteTransaction, claims: dict[str, set[str]]) -> int:
    """Takes the claims of each relation, and returns how many are new."""
    if not claims:
        return 0
    nodes = tx.locate_or_create(key for group in claims.values() for key in keys_in(group))
    relations = [
        {"id": relation, "name": relation_name(relation), "edges": by_pair(group, nodes)}
        for relation, group in claims.items()
    ]
    added: int = tx.statements.value("load/add_facts", relations=relations)
    if added:
        tx.statements.rows("load/count_facts", nodes=list(set(nodes.values())))
    return added


def retract(tx: WriteTransaction, claims: Collection[tuple[str, str]]) -> None:
    """Each claim comes with its relation, which is empty for a link."""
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
    """Moves the edges of these entities to wherever their keys now belong."""
    deleted = {
        relation: {claim for edge in edges for claim in edge}
        for relation, edges in tx.statements.rows("load/delete_edges", nodes=nodes)
    }
    add_links(tx, deleted.pop(None, set()))
    add_facts(tx, deleted)
    tx.statements.rows("load/count_facts", nodes=nodes)


def relation_name(relation: str) -> str:
    """A caption: `/film/film/genre` is "genre", and two relations joined by a mediator keep both ends."""
    ends = (re.split("[/#]" if "://" in part else "/", part.rstrip("/"))[-1] for part in relation.split("./"))
    return " / ".join(end.replace("_", " ").strip() for end in ends) or relation


def keys_in(claims: Iterable[str]) -> set[str]:
    return {key for claim in claims for key in claim.split("\t")[1:3]}


def by_pair(claims: Iterable[str], nodes: dict[str, str]) -> list[list[Any]]:
    edges = defaultdict(list)
    for claim in sorted(set(claims)):
        _, head, tail, *_ = claim.split("\t")
        edges[nodes[head], nodes[tail]].append(claim)
    return [[head, tail, claims] for (head, tail), claims in edges.items()]
