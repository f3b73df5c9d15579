"""Finds the entities of a text that TRANSFER has vectors for."""

from collections.abc import Mapping

import numpy as np

from sensegraph.core.records import Document
from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking import MIN_SCORE
from sensegraph.linking.detection import detect
from sensegraph.linking.linker import Linker
from sensegraph.text.gazetteer import Found, Gazetteer, longest


def find(text: str, names: Gazetteer, rows: Mapping[str, int], linker: Linker) -> list[Found]:
    """The linker chooses. Without MPME, or a good candidate that has a vector, the name alone does."""
    named = names.find(text)
    if linker.vectors is None:
        return named
    by_span = {(each.start, each.end): each for each in named}
    dictionary = AliasTable(linker.database)
    [detected] = detect(dictionary, [text], linker.ranker.taught)
    spans = sorted({*by_span, *detected})
    # Beside a name, a phrase in lower case is never the known entity.
    spans = [(start, end) for start, end in spans if not text[start:end].islower()] or spans
    [scored] = linker.scored([Document(text, spans)], dictionary=dictionary)
    for mention, scores in scored:
        start, end, candidates = mention.start, mention.end, mention.candidates
        for at in np.argsort(-scores, kind="stable"):
            if scores[at] >= MIN_SCORE and (row := rows.get(candidates[at].profile.entity.id)) is not None:
                was = by_span.get((start, end))
                by_span[start, end] = Found(
                    start, end, row, was.proper if was else not text[start:end].islower()
                )
                break
    return longest(by_span.values())
