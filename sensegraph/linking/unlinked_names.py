"""Makes training examples of the rare names that an article's editors have left without a link.

Anchors alone would teach the ranker that every name has an article, and that its namesake in the graph is
probably it. Editors link a rare name that has one, so a name that they leave is either short for an entity
that the article links elsewhere, or is in no graph.
"""

import random
from collections.abc import Set

from sensegraph.core.records import Document
from sensegraph.linking.candidates import Mention
from sensegraph.linking.proper_names import capitalised_runs
from sensegraph.linking.tokens import Tokens
from sensegraph.text import phrases, tokenizer

UNLINKED = ""
"""The target of a name that has no link."""
MOST_NAMES, MOST_CHARACTERS = 12, 8000
"""The most names that are taken from an article, and how much of its text is searched for them."""
MOST_ANCHORS = 10
"""A name with more anchors than this is well known, and editors often leave it although it has an article."""


def with_unlinked_names(article: Document, language: str) -> Document:
    """Returns the article with a sample of its unlinked names as further spans."""
    text, spans = Tokens(article.text[:MOST_CHARACTERS], language), article.spans or ()
    linked = {at for start, end in spans if start < MOST_CHARACTERS for at in range(start, end)}
    seen = {phrases.key(article.text[start:end], language) for start, end in spans}
    own_words, found = set(tokenizer.words(article.title or "", language)), []
    for first, last in capitalised_runs(text):
        start, end, phrase = text.spans[first][0], text.spans[last][1], text.phrase(first, last)
        if text.opens_sentence(first) or len(phrase) < 3 or not linked.isdisjoint(range(start, end)):
            continue
        if (key := phrases.key(phrase, language)) not in seen and own_words.isdisjoint(key.split()):
            seen.add(key)
            found.append(((start, end), UNLINKED))
    sample = random.Random(len(found)).sample(found, min(len(found), MOST_NAMES))
    labelled = sorted([*zip(spans, article.targets, strict=True), *sample])
    return article._replace(spans=[span for span, _ in labelled], targets=[each for _, each in labelled])


def target(mention: Mention, outlinks: Set[str]) -> str | None:
    """Returns the id of an unlinked name's entity, `UNLINKED` if no candidate is it, or None if unsure."""
    linked = [each for each in mention.candidates if each.profile.entity.id in outlinks]
    if mention.anchors > MOST_ANCHORS or len(linked) > 1 or any(each.searched for each in linked):
        return None
    return linked[0].profile.entity.id if linked else UNLINKED
