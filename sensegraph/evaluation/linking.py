"""Scores entity linking: how often the top candidate is the labelled entity, and which mentions are found."""

from collections.abc import Callable, Mapping, Sequence
from operator import contains
from pathlib import Path

import numpy as np

from sensegraph.core import keys
from sensegraph.core.progress import counted
from sensegraph.core.records import Document
from sensegraph.core.settings import Settings
from sensegraph.errors import InputError, UsageError
from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking import service
from sensegraph.linking.linker import Linker, Scored
from sensegraph.linking.train import labelled, learn
from sensegraph.loaders.documents import read_labelled
from sensegraph.text import phrases


def evaluate_linking(
    connect: Callable[[], Linker], paths: Sequence[Path], train: Sequence[Path], method: str, exponent: float
) -> dict[str, float]:
    """Returns the linker's metrics on labelled documents.

    If `train` names files, a ranker is trained on them for this evaluation alone, and is never stored.
    """
    service.check(method, exponent)
    if train and method != "ranker":
        raise UsageError(f"The method {method} learns nothing. Leave out --train, or --method.")
    documents, training_documents = read_labelled(paths), read_labelled(train)
    linker = connect()
    alias_table = AliasTable(linker.database, linker.language)
    ids = alias_table.ids(target for each in documents for target in each.targets)
    if not ids and not any(map(_lists_a_target, documents)):
        example = next(target for each in documents for target in each.targets)
        raise InputError(
            f"No entity that {', '.join(map(str, paths))} labels is in the graph, so nothing can be scored. "
            f'The first is "{keys.title_in(example) or example}". Label with titles, Wikipedia URLs or mids, '
            "and load the data that has them."
        )
    if training_documents:
        ranker, _ = learn(linker.database, labelled(training_documents), Settings())
        linker = Linker(linker.database, ranker)
    return _linking(linker, documents, ids, method, exponent)


def _lists_a_target(document: Document) -> bool:
    """Returns whether a right entity is among the document's own candidates, which the graph may lack."""
    return any(map(contains, document.candidates or (), document.targets))


def _linking(
    linker: Linker, documents: Sequence[Document], ids: Mapping[str, str], method: str, exponent: float
) -> dict[str, float]:
    """Returns precision at 1 for the labelled mentions, and that of choosing the most frequent entity."""
    targets = [ids.get(target, target) for each in documents for target in each.targets]
    owners = np.repeat(np.arange(len(documents)), [len(each.targets) for each in documents])

    offered, ambiguous, right = [], [], []
    gold = iter(targets)
    for document, scored in zip(
        documents, linker.scored(counted("link", documents), method, exponent), strict=True
    ):
        for each, target in zip(scored, gold, strict=False):
            candidates = each.mention.candidates
            # Ambiguity is judged by the anchors alone, so that more sources of candidates do not move it.
            listed = [one.profile.entity.id for one in candidates if one.uses or document.candidates]
            offered.append(any(one.profile.entity.id == target for one in candidates))
            ambiguous.append(len(listed) > 1 and target in listed)
            right.append(_choice(each) == target)
    frequent = [
        _choice(each) for scored in linker.scored(counted("link", documents), "prior") for each in scored
    ]

    metrics: dict[str, float] = {"documents": len(documents), "mentions": len(targets)}
    for prefix, hits in (
        ("", np.array(right)),
        ("most_frequent_", np.array(frequent, object) == np.array(targets, object)),
    ):
        metrics[f"{prefix}micro_p@1"] = float(hits.mean())
        metrics[f"{prefix}macro_p@1"] = float(
            np.mean([each.mean() for each in np.split(hits, np.flatnonzero(np.diff(owners)) + 1)])
        )
        if any(ambiguous):
            metrics[f"{prefix}ambiguous_p@1"] = float(hits[ambiguous].mean())
    metrics |= {"ambiguous_mentions": sum(ambiguous), "candidate_recall": float(np.mean(offered))}
    return metrics | _detection(linker, documents, method, exponent)


def _choice(scored: Scored) -> str | None:
    """Returns the id of the best candidate, or None if the mention has none."""
    candidates = scored.mention.candidates
    return candidates[int(scored.scores.argmax())].profile.entity.id if candidates else None


def _detection(
    linker: Linker, documents: Sequence[Document], method: str, exponent: float
) -> dict[str, float]:
    """Returns the precision and recall of mention detection.

    They count each document's distinct phrases, since Wikipedia's editors link a phrase only once.
    """
    bare = [Document(each.text) for each in documents]
    both = found = marked = 0
    for document, scored in zip(
        documents, linker.scored(counted("find mentions", bare), method, exponent), strict=True
    ):
        ours = {phrases.key(link.text, linker.language) for link in service.links(document.text, scored)}
        theirs = {
            phrases.key(document.text[start:end], linker.language) for start, end in document.spans or ()
        }
        both, found, marked = both + len(ours & theirs), found + len(ours), marked + len(theirs)
    return {"detection_precision": both / max(found, 1), "detection_recall": both / marked}
