"""Finds known phrases in a sequence of tokens.

- `find_phrases` finds every occurrence of the phrases of a dictionary, which the caller looks up.
- `longest_matches` chooses among occurrences that overlap.
- `later_mentions` finds the phrases that an article has linked earlier. They are kept in a `Trie`.

Each caller has its own kind of token: a string, a word's number or a hash.

An Aho-Corasick library would need every phrase in memory before it starts. That rules it out for the linker,
which looks phrases up in the graph, and makes it slower for later mentions, whose phrases change with every
article.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from sensegraph.core.vectors import Array

T = TypeVar("T")
Match = TypeVar("Match", bound=tuple[Any, ...])
Trie = tuple[dict[tuple[int, Any], int], list[int]]
"""The child of each (node, token), and the value of each node. Node 0 is the root, and a node at which no
phrase ends has the value −1."""


def find_phrases(
    max_lengths: Array, look_up: Callable[[Array, int], tuple[T, Array | Sequence[bool]]]
) -> Iterator[tuple[Array, int, T]]:
    """Yields (starts, length, result) for the n-grams of length 1, then for those of length 2, and so on.

    An n-gram grows by a token only while some phrase begins with it. All n-grams of one length are looked up
    in one call, so that the dictionary can be a database or a NumPy array.

    Args:
        max_lengths: For each position, the most tokens that a phrase which starts there may have.
        look_up: Takes the starts of some n-grams and their length. Returns what the dictionary says of them,
            which is yielded as the result, and for each n-gram whether a longer phrase may begin with it.
    """
    starts, length = np.flatnonzero(max_lengths), 1
    while len(starts):
        result, is_prefix = look_up(starts, length)
        yield starts, length, result
        starts = starts.compress(is_prefix)
        starts = starts.compress(max_lengths.take(starts) > length)
        length += 1


def first_with_prefix(phrases: Sequence[str], prefix: str) -> str | None:
    """Returns the first of the sorted phrases that begins with the prefix, or None if none does."""
    at = bisect_left(phrases, prefix)
    return phrases[at] if at < len(phrases) and phrases[at].startswith(prefix) else None


def longest_matches(
    matches: Iterable[Match], preferred: Callable[[Match], bool] = lambda _: False
) -> list[Match]:
    """Returns matches that do not overlap, in order. Each match is a tuple that begins (start, end).

    Of two that overlap, a preferred one wins, then the longer one, and then the one that was given first.
    """
    kept: list[Match] = []
    taken: set[int] = set()
    for match in sorted(matches, key=lambda each: (not preferred(each), each[0] - each[1])):
        if taken.isdisjoint(positions := range(match[0], match[1])):
            taken.update(positions)
            kept.append(match)
    return sorted(kept)


# MPME compiles the three functions below with Numba, so they must use only what Numba supports.


def new_trie() -> Trie:
    """Returns a trie that holds no phrase."""
    return {(-1, -1): -1}, [-1]  # Numba infers the types from these entries.


def add_phrase(trie: Trie, phrase: Any, value: int) -> bool:
    """Adds a phrase of one token or more, and returns whether it is new. A phrase keeps its first value."""
    children, values = trie
    node = 0
    for token in phrase:
        if (node, token) not in children:
            children[node, token] = len(values)
            values.append(-1)
        node = children[node, token]
    if values[node] >= 0:
        return False
    values[node] = value
    return True


def later_mentions(trie: Trie, tokens: Any, start: int, stop: int) -> list[tuple[int, int, int]]:
    """Returns (start, end, value) for the trie's phrases in `tokens[start:stop]`, between two anchors.

    Wikipedia's editors link a phrase only once in an article, and never link the article's own title. The
    caller adds the title and each anchor to the trie as it reads, and this finds where they recur. It reads
    from left to right and takes the longest phrase that starts at each token, so the matches do not overlap.
    """
    children, values = trie
    found = []
    while start < stop:
        node, end, value = 0, start + 1, -1
        for at in range(start, stop):
            node = children.get((node, tokens[at]), -1)
            if node < 0:
                break
            if values[node] >= 0:
                end, value = at + 1, values[node]
        if value >= 0:
            found.append((start, end, value))
        start = end
    return found
