"""Writes and retracts aliases and labels. Unlike with names, a source may give an identifier many of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sensegraph.core.records import Alias, Label
from sensegraph.graph.writing.transaction import WriteTransaction
from sensegraph.text import phrases


def add_aliases(tx: WriteTransaction, aliases: Collection[Alias], source: str) -> int:
    """Adds the aliases, and returns how many of them the source had not given before."""
    if not aliases:
        return 0
    tx.locate_or_create(alias.identifier for alias in aliases)
    rows = [[*alias, phrases.name_key(alias.name)] for alias in sorted(set(aliases))]
    added: int = tx.statements.value("load/add_aliases", rows=rows, source=source)
    return added


def add_labels(tx: WriteTransaction, labels: Collection[Label], source: str) -> int:
    """Adds the labels, and returns how many of them the source had not given before."""
    if not labels:
        return 0
    tx.locate_or_create(label.identifier for label in labels)
    added: int = tx.statements.value("load/add_labels", rows=_claims(set(labels), source))
    return added


def retract(
    tx: WriteTransaction, type: type[Alias | Label], pairs: Sequence[Sequence[str]], source: str
) -> None:
    """Removes one source's aliases or labels, each of which is given after its identifier."""
    tx.maybe_orphaned.update(tx.locate(identifier for identifier, _ in pairs).values())
    if type is Alias:
        tx.statements.rows("load/retract_aliases", rows=list(map(list, pairs)), source=source)
    else:
        tx.statements.rows("load/retract_labels", rows=_claims(pairs, source))


def _claims(labels: Iterable[Sequence[str]], source: str) -> list[list[Any]]:
    claims = defaultdict(list)
    for identifier, label in labels:
        claims[identifier].append(f"{source}\t{label}")
    return list(map(list, claims.items()))
