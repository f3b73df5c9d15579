"""Cuts an article into sentences, each with the entities that it names."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from sensegraph.core import keys
from sensegraph.core.records import Anchor, Article

_ABBREVIATIONS = "Mr Mrs Ms Dr St Mt Jr Sr Prof Gen Lt Col Rev Inc Ltd Co Corp Bros No vs ca cf al".split()
_NOT_SHORTENED = "".join(rf"(?<!\b{word})" for word in (*_ABBREVIATIONS, "[A-Za-z]"))
_STOP = re.compile(r"[.?!][\"”’)]? +(?=[^\sa-z])")
_END = re.compile(rf"\n|(?=[.?!]){_NOT_SHORTENED}{_STOP.pattern}")
_WORD = re.compile(r"\w+")


class Linked(NamedTuple):
    text: str
    anchors: list[Anchor]


def sentences(article: Article) -> Iterator[Linked]:
    """Editors link a name once, and never the article's own. So both count as linked wherever they recur."""
    names = _Names()
    names.learn(keys.unqualified(article.title), article.title)
    starts = [anchor.start for anchor in article.anchors]
    # A link is no initial, even one such as [[C]].
    stops = (_STOP.match(article.text, anchor.end) for anchor in article.anchors)
    ends = {found.end() for found in (*_END.finditer(article.text), *stops) if found}
    start = 0
    for end in sorted({*ends, len(article.text)}):
        before = bisect_right(starts, end - 1)
        if before and article.anchors[before - 1].end > end:
            continue
        text = article.text[start:end].rstrip()
        own = [
            Anchor(anchor.start - start, anchor.end - start, anchor.target)
            for anchor in article.anchors[bisect_left(starts, start) : before]
        ]
        if text:
            yield Linked(text, names.link(text, own))
        for anchor in own:
            names.learn(text[anchor.start : anchor.end], anchor.target)
        start = end


def last_mark(sentence: str) -> str:
    """What ends it, inside any closing quotes and brackets."""
    return sentence.rstrip('"”’)')[-1:]


class _Names:
    """The capitalised phrases that an article has linked so far, by their first word."""

    MOST_ALIKE = 50

    def __init__(self) -> None:
        self._phrases: dict[str, dict[str, str]] = {}

    def learn(self, phrase: str, target: str) -> None:
        if (first := _WORD.match(phrase)) and not phrase.islower():
            alike = self._phrases.setdefault(first[0], {})
            if len(alike) < self.MOST_ALIKE:
                alike.setdefault(phrase, target)

    def link(self, text: str, anchors: list[Anchor]) -> list[Anchor]:
        """The anchors and the known phrases between them, in order and without overlaps."""
        linked, at = [], 0
        for anchor in [*anchors, None]:
            stop = anchor.start if anchor else len(text)
            for word in _WORD.finditer(text, at, stop):
                fits = [
                    (word.start() + len(phrase), target)
                    for phrase, target in self._phrases.get(word[0], {}).items()
                    if text.startswith(phrase, word.start(), stop)
                    and not _WORD.match(text, word.start() + len(phrase))
                ]
                if fits and word.start() >= at:
                    at, target = max(fits)
                    linked.append(Anchor(word.start(), at, target))
            if anchor and anchor.start >= at:
                linked.append(anchor)
                at = anchor.end
        return linked
