"""Link probabilities: of the articles that hold a mention's phrase, the share that link it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from sensegraph import tokenizer
from sensegraph.linking.phrases import CASES, LONGEST, PIECE, case, case_of
from sensegraph.records import Article
from sensegraph.vectors import Array

_MULTIPLIER, _BITS = 0x9E3779B97F4A7C15, (1 << 64) - 1


def count(mentions: Sequence[str], articles: Iterable[Article]) -> tuple[Array, Array]:
    """The articles that link each mention, and those that hold it. Both are [mention, case]."""
    code = lru_cache(1 << 20)(_code)
    # Phrases are matched by a rolling hash of their pieces, for all places in an article at once.
    prefixes, whole = set(), []
    for mention in mentions:
        rolled = 0
        for length, piece in enumerate(PIECE.findall(mention)):
            rolled = (rolled * _MULTIPLIER + (code(piece) >> 2)) & _BITS
            if length < LONGEST:
                prefixes.add(rolled)
        whole.append(rolled)
    known = np.unique(np.array([*prefixes, *whole, _BITS], np.uint64))
    rows = {mention: row for row, mention in enumerate(mentions)}
    linked, found = (
        np.zeros((len(mentions), len(CASES)), np.int64),
        np.zeros((len(known), len(CASES)), np.int64),
    )
    for article in articles:
        codes = np.fromiter(map(code, PIECE.findall(article.text)), np.uint64)
        found[_occurrences(codes, known)] += 1  # An index that repeats adds once.
        phrases = {article.text[start:end] for start, end, _ in article.anchors}
        for row, its_case in {(rows.get(tokenizer.mention(each)), case_of(each)) for each in phrases}:
            if row is not None:
                linked[row, its_case] += 1
    # An anchor may be part of a word, or longer than any phrase that is looked for.
    return linked, np.maximum(linked, found[np.searchsorted(known, np.array(whole, np.uint64))])


def _code(piece: str) -> int:
    """Its hash in any letter case, and its case in the two lowest bits."""
    return (hash(tokenizer.mention(piece)) << 2 | case(piece)) & _BITS


def _occurrences(codes: Array, known: Array) -> tuple[Array, Array]:
    """The place in `known` and the case of every run of pieces that is there."""
    starts, rolled = np.arange(len(codes)), np.zeros(len(codes), np.uint64)
    places, cases = [], []
    for length in range(LONGEST):
        inside = starts + length < len(codes)
        starts = starts[inside]
        rolled = rolled[inside] * np.uint64(_MULTIPLIER) + (codes[starts + length] >> 2)
        place = np.searchsorted(known, rolled)
        hit = known[place] == rolled
        starts, rolled = starts[hit], rolled[hit]
        places.append(place[hit])
        cases.append(codes[starts] & 3)
        if not len(starts):
            break
    return np.concatenate(places), np.concatenate(cases)
