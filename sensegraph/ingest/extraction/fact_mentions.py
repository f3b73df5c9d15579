"""Finds the sentences that mention both ends of a fact, whatever their grammar (distant supervision)."""

from collections.abc import Iterator, Mapping, Sequence

from sensegraph.core import keys
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.records import Anchor
from sensegraph.graph import paths, streaming
from sensegraph.graph.database import Database
from sensegraph.ingest.extraction.sentence_splitter import LinkedSentence
from sensegraph.text import tokenizer

MOST_WORDS, MOST_ANCHORS = 10, 2
"""How many words, and how many other anchors, may stand between the two entities."""
_LISTING = frozenset("and or nor the a an as well".split())
_NEGATIONS = frozenset("not no never".split())

Pair = tuple[Anchor, Anchor]


class FactMentions:
    def __init__(self, database: Database, aliases: Mapping[str, str]) -> None:
        """`aliases` maps the key of a title to its entity's id, where the two differ."""
        self._database, self._aliases = database, aliases
        self._with_facts = PackedKeys.of(each.id for each in streaming.known(database) if each.facts)

    def __call__(self, sentences: Sequence[LinkedSentence]) -> list[Pair | None]:
        """Returns for each sentence its closest two anchors that a fact joins and that words relate."""
        titles = list({anchor.target for each in sentences for anchor in each.anchors})
        ids = [self._aliases.get(key, key) for key in map(keys.of_target, titles)]
        rows = self._with_facts.find(ids).tolist()
        known = {title: id for title, id, row in zip(titles, ids, rows, strict=True) if row >= 0}
        related = [
            [
                (pair, (known[pair[0].target], known[pair[1].target]))
                for _, pair in sorted(_related(each, known))
            ]
            for each in sentences
        ]
        joined = paths.joined(self._database, {ends for pairs in related for _, ends in pairs})
        return [next((pair for pair, ends in pairs if ends in joined), None) for pairs in related]


def _related(sentence: LinkedSentence, known: Mapping[str, str]) -> Iterator[tuple[int, Pair]]:
    """Yields the pairs of known entities that are not merely listed, each after its distance in words."""
    text, anchors = sentence
    for at, first in enumerate(anchors):
        between, end = list[str](), first.end
        for other in anchors[at + 1 : at + 2 + MOST_ANCHORS] if first.target in known else ():
            between, end = between + tokenizer.words(text[end : other.start]), other.end
            if len(between) > MOST_WORDS or _NEGATIONS.intersection(between):
                break
            if (
                known.get(other.target, known[first.target]) != known[first.target]
                and set(between) - _LISTING
            ):
                yield len(between), (first, other)
