"""Extracts sentences from plain text, whose entities the linker finds."""

import re
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING

from sensegraph.core.records import Anchor, Article, Document, Sentence
from sensegraph.ingest.extraction import clauses, sentence_splitter
from sensegraph.linking.service import links
from sensegraph.text import patterns

if TYPE_CHECKING:
    from sensegraph.linking.linker import Linker

RULES = ("question", "too_long", "few_links", "no_verb")


def sentences(
    linker: "Linker", paragraphs: Iterable[Document], dropped: dict[str, int]
) -> Iterator[Sentence]:
    """Yields the sentences that relate two entities, and counts the others in `dropped` by rule.

    The user chose this text, so the rules are looser than for articles: a sentence needs no full stop, and
    its verb need not be in the lists of `clauses`.
    """
    paragraphs, ahead = tee(paragraphs)
    for paragraph, scored in zip(paragraphs, linker.scored(ahead), strict=True):
        found = tuple(Anchor(each.start, each.end, each.id) for each in links(paragraph.text, scored))
        for text, anchors in sentence_splitter.sentences(Article("", paragraph.text, found, ())):
            if sentence_splitter.last_mark(text) == "?":
                dropped["question"] += 1
            elif len(text) > patterns.MAX_LENGTH:
                dropped["too_long"] += 1
            elif len({anchor.target for anchor in anchors}) < 2:
                dropped["few_links"] += 1
            elif pair := clauses.subject_and_object(text, anchors) or _first_apart(text, anchors):
                subject, object = pair
                pattern = patterns.make(text, (subject.start, subject.end), (object.start, object.end))
                yield Sentence(subject.target, object.target, text, pattern)
            else:
                dropped["no_verb"] += 1


def _first_apart(text: str, anchors: list[Anchor]) -> tuple[Anchor, Anchor] | None:
    """Returns the first anchor, and the next one to another entity that is not merely listed with it.

    A word other than "and" or "or" must stand between the two, outside any anchor.
    """
    for other in anchors[1:]:
        between = text[anchors[0].end : other.start]
        for inner in reversed(anchors[1 : anchors.index(other)]):
            between = between[: inner.start - anchors[0].end] + between[inner.end - anchors[0].end :]
        if other.target != anchors[0].target and set(re.findall(r"\w+", between)) - {"and", "or"}:
            return anchors[0], other
    return None
