"""Lists the senses of a phrase, or says why it has none."""

import math
from dataclasses import replace

from sensegraph.errors import UnknownNameError
from sensegraph.graph import full_text, lookup, resolution
from sensegraph.graph.database import Database
from sensegraph.results import Sense
from sensegraph.text import phrases

LEAST_LIKENESS = 0.75


def senses(database: Database, phrase: str) -> list[Sense]:
    """Returns the entities that anchors with this text lead to, the most used first."""
    texts = phrases.mention_texts(lookup.checked(phrase, "phrase"), lookup.language(database))
    counts: dict[str, int] = dict(database.rows("lookup/mention_counts", texts=texts))
    if found := [Sense(**row) for text in sorted(counts) for row in database.rows("senses", phrase=text)]:
        return _added_up(found, sum(counts.values()))
    text = texts[0]
    if counts:
        raise UnknownNameError(f'The anchors that read "{text}" lead only to disambiguation pages and lists.')
    raise UnknownNameError(f'No anchor reads "{text}".', _close(database, text))


def _close(database: Database, text: str) -> list[str]:
    """Returns the phrases that hold this one or are spelt much like it, the likeliest first."""
    ranked = {
        other: fit + math.log1p(anchors) / 25
        for search in full_text.searches(text)
        for other, anchors in database.stream("lookup/mentions_like", search=search)
        if (fit := resolution.likeness(text, other)) >= LEAST_LIKENESS
    }
    return sorted(ranked, key=lambda other: (-ranked[other], other))[: resolution.SUGGESTIONS]


def _added_up(found: list[Sense], total: int) -> list[Sense]:
    """Joins the senses of a phrase's typographies, which have `total` anchors between them."""
    by_id: dict[str, Sense] = {}
    for sense in found:
        anchors = sense.anchors + (by_id[sense.id].anchors if sense.id in by_id else 0)
        by_id[sense.id] = replace(sense, anchors=anchors, prior=anchors / total)
    return sorted(by_id.values(), key=lambda sense: (-sense.anchors, sense.id))
