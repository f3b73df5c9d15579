"""Splits an article into sentences, each with the entities that it names."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from sensegraph.core import keys
from sensegraph.core.records import Anchor, Article
from sensegraph.text.phrase_matcher import add_phrase, later_mentions, new_trie

_ABBREVIATIONS = "Mr Mrs Ms Dr St Mt Jr Sr Prof Gen Lt Col Rev Inc Ltd Co Corp Bros No vs ca cf al".split()
_NOT_SHORTENED = "".join(rf"(?<!\b{word})" for word in (*_ABBREVIATIONS, "[A-Za-z]"))
_STOP = re.compile(r"[.?!][\"”’)]? +(?=[^\sa-z])")
_END = re.compile(rf"\n|(?=[.?!]){_NOT_SHORTENED}{_STOP.pattern}")
_WORD = re.compile(r"\w+")
# A token is a word or any other character. An empty token follows such a character unless a word comes next,
# so that the name "C++" is found in "C++ is" but not in "C++11".
_TOKEN = re.compile(r"\w+|(?<=\W)(?!\w)|\W")


class LinkedSentence(NamedTuple):
    """A sentence with its anchors, whose offsets count from the start of the sentence."""

    text: str
    anchors: list[Anchor]


def sentences(article: Article) -> Iterator[LinkedSentence]:
    """Yields the article's sentences with their anchors.

    Editors link a name only once, and never link the article's own title. So the title and the names linked
    in earlier sentences count as anchors wherever they recur.
    """
    names = _LinkedNames()
    names.add(keys.unqualified(article.title), article.title)
    starts = [anchor.start for anchor in article.anchors]
    # A full stop after a link ends the sentence, even if the link looks like an initial, as [[C]] does.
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
            yield LinkedSentence(text, names.link(text, own))
        for anchor in own:
            names.add(text[anchor.start : anchor.end], anchor.target)
        start = end


def last_mark(sentence: str) -> str:
    """Returns the sentence's last character before any closing quotes and brackets."""
    return sentence.rstrip('"”’)')[-1:]


class _LinkedNames:
    """The names that an article has linked so far. A phrase in lower case is not a name."""

    MAX_PER_FIRST_WORD = 50

    def __init__(self) -> None:
        self._trie = new_trie()
        self._targets: list[str] = []
        self._first_words: Counter[str] = Counter()

    def add(self, phrase: str, target: str) -> None:
        if (
            (first := _WORD.match(phrase))
            and not phrase.islower()
            and self._first_words[first[0]] < self.MAX_PER_FIRST_WORD
            and add_phrase(self._trie, _TOKEN.findall(phrase), len(self._targets))
        ):
            self._targets.append(target)
            self._first_words[first[0]] += 1

    def link(self, text: str, anchors: list[Anchor]) -> list[Anchor]:
        """Returns the anchors and the later mentions between them, in order and without overlaps."""
        linked, at = [], 0
        for anchor in anchors:
            if anchor.start >= at:
                linked += [*self._between(text, at, anchor.start), anchor]
                at = anchor.end
        return linked + self._between(text, at, len(text))

    def _between(self, text: str, start: int, stop: int) -> list[Anchor]:
        tokens = _TOKEN.findall(text[start:stop])
        if self._first_words.keys().isdisjoint(tokens):  # Most gaps have no name, and this test is fast.
            return []
        # No name ends directly before a letter, even one that belongs to the next anchor.
        usable = len(tokens) - bool(_WORD.match(text, stop))
        found = later_mentions(self._trie, tokens, 0, usable)
        offsets = list(accumulate(map(len, tokens), initial=start))
        return [Anchor(offsets[first], offsets[end], self._targets[value]) for first, end, value in found]
