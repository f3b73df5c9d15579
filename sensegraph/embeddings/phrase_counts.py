"""Counts, in compiled code, the articles that link each mention and the articles that contain its phrase.

A table of counts has the shape [phrase, letter case, 2]. Beside each count stands the last article that
added to it, so that no article counts twice.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from threading import Event
from typing import Any

import numpy as np

from sensegraph.core.id_map import IdMap
from sensegraph.core.vectors import Array
from sensegraph.embeddings.jit import compiled, inlined
from sensegraph.text import phrases
from sensegraph.text.casing import CASES, MAX_PHRASE_TOKENS
from sensegraph.text.segments import CASE_BITS, END, MENTION, START, Segment, TokenizedArticle

_CASE_MASK = (1 << CASE_BITS) - 1
_PARENT, _TOKEN, _CHILD = range(3)
"""The columns of the hash table that holds the edges of the phrases' trie."""
_WHOLE, _PREFIX = 1, 2
"""The flags of a node of the trie: its tokens are a phrase, and they begin a longer phrase."""


def count(
    articles: Sequence[TokenizedArticle], abandoned: Event | None = None
) -> tuple[list[str], Array, Array]:
    """Returns the articles' mentions, how many articles link each, and how many contain it.

    Both counts are [mention, case]. An article contains a mention in any typography. A mention's phrase is
    the tokens of its first anchor, and is not looked for if it has more than `MAX_PHRASE_TOKENS`. Once
    `abandoned` is set, the function returns soon, with counts that are too low.
    """
    mentions, keys = IdMap(), IdMap()
    keys[""]  # Number 0 pads the phrases, and is the node of a phrase that is never found.

    @cache
    def numbers_of(segment: Segment) -> tuple[Array, Array]:
        plain = [each if each.isascii() else phrases.key(each) or each for each in segment.vocabulary()]
        return keys.numbers(plain), mentions.numbers(segment.mentions())

    def numbered() -> Iterator[tuple[int, TokenizedArticle]]:
        return takewhile(lambda _: not (abandoned and abandoned.is_set()), enumerate(articles, 1))

    for _, article in numbered():
        numbers_of(article.segment)
    linked = np.zeros((len(mentions), len(CASES), 2), np.int32)
    spelt = np.zeros((len(mentions), MAX_PHRASE_TOKENS), np.int32)
    for serial, article in numbered():
        _add_anchors(article.tokens, article.anchors, *numbers_of(article.segment), serial, linked, spelt)
    edges = np.zeros((2 << int(np.count_nonzero(spelt[:, 1:])).bit_length(), 3), np.int32)
    nodes, flags = _build_trie(spelt, len(keys), edges)
    found = np.zeros((len(flags), len(CASES), 2), np.int32)
    for serial, article in numbered():
        _add_occurrences(article.tokens, numbers_of(article.segment)[0], serial, edges, flags, found)
    # A segment may also list the mentions of articles that are gone.
    kept = np.flatnonzero(linked[:, :, 0].any(axis=1))
    texts = list(mentions)
    return [texts[row] for row in kept.tolist()], linked[kept, :, 0], found[nodes[kept], :, 0]


@inlined
def _add(counts: Any, row: int, token: int, article: int) -> None:
    """Counts an article for a phrase that begins with this token."""
    case = token & _CASE_MASK
    counts[row, case, 0] += counts[row, case, 1] != article
    counts[row, case, 1] = article


@inlined
def _slot(edges: Any, parent: int, token: int) -> Any:
    """Returns the row of an edge of the trie, or the empty row where it would go."""
    mixed = (np.uint64(parent) << np.uint64(32) | np.uint64(token)) * np.uint64(0x9E3779B97F4A7C15)
    slot = np.int64(mixed >> np.uint64(32)) & (len(edges) - 1)
    while edges[slot, _CHILD] and (edges[slot, _PARENT] != parent or edges[slot, _TOKEN] != token):
        slot = (slot + 1) & (len(edges) - 1)
    return slot


@compiled
def _add_anchors(
    tokens: Any, anchors: Any, keys: Any, mentions: Any, article: int, linked: Any, spelt: Any
) -> None:
    """Counts an article's anchors, and notes in `spelt` the tokens of each mention that is new."""
    for anchor in anchors:
        mention, phrase = mentions[anchor[MENTION]], tokens[anchor[START] : anchor[END]]
        _add(linked, mention, phrase[0] if len(phrase) else 0, article)
        if not spelt[mention, 0] and len(phrase) <= MAX_PHRASE_TOKENS:
            for at, token in enumerate(phrase):
                spelt[mention, at] = keys[token >> CASE_BITS]


@compiled
def _build_trie(spelt: Any, keys: int, edges: Any) -> Any:
    """Fills `edges`, and returns each phrase's node and each node's flags.

    The node of a single token is that token's number, so that most of a text needs no hashing.
    """
    nodes, flags, size = np.zeros(len(spelt), np.int32), np.zeros(keys + len(edges), np.uint8), keys
    for row, phrase in enumerate(spelt):
        node = phrase[0]
        for token in phrase[1:]:
            if not token:
                break
            flags[node] |= _PREFIX
            slot = _slot(edges, node, token)
            if not edges[slot, _CHILD]:
                edges[slot, _PARENT], edges[slot, _TOKEN], edges[slot, _CHILD] = node, token, size
                size += 1
            node = edges[slot, _CHILD]
        nodes[row] = node
        flags[node] |= _WHOLE
    flags[0] = 0
    return nodes, flags[:size]


@compiled
def _add_occurrences(tokens: Any, keys: Any, article: int, edges: Any, flags: Any, found: Any) -> None:
    """Counts the article for every phrase that it contains."""
    for start, first in enumerate(tokens):
        node, end = keys[first >> CASE_BITS], start + 1
        while True:
            if flags[node] & _WHOLE:
                _add(found, node, first, article)
            if not flags[node] & _PREFIX or end == len(tokens):
                break
            node, end = edges[_slot(edges, node, keys[tokens[end] >> CASE_BITS]), _CHILD], end + 1
