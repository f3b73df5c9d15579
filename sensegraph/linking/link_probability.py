"""Counts link probabilities: of the articles that contain a mention's phrase, the share that link it."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial

import numpy as np

from sensegraph.core.batching import batches
from sensegraph.core.records import Article
from sensegraph.core.vectors import Array
from sensegraph.text import phrases, tokenizer
from sensegraph.text.bulk_tokenizer import BulkTokenizer
from sensegraph.text.casing import CASES, MAX_PHRASE_TOKENS, case, case_of
from sensegraph.text.phrase_matcher import find_phrases

MENTIONS_AT_ONCE = 10_000
_MULTIPLIER, _LAST = np.uint64(0x9E3779B97F4A7C15), np.uint64(2**64 - 1)


def count(mentions: Sequence[str], articles: Iterable[Article]) -> tuple[Array, Array]:
    """Returns how many articles link each mention, and how many contain it. Both are [mention, case].

    An article contains a mention in any typography. Its language must be its `mentionLanguage`.
    """
    tokenizer_for = cache(lambda language: BulkTokenizer(partial(_code, language=language)))
    hashes = _PhraseHashes(mentions, tokenizer_for(""))
    rows = {mention: row for row, mention in enumerate(mentions)}

    @lru_cache(1 << 20)
    def anchor(phrase: str, language: str) -> tuple[int, int]:
        return rows.get(phrases.stored_mention(phrase, language), -1), case_of(phrase)

    # The last row collects the anchors whose phrase is not among the mentions.
    linked = np.zeros((len(mentions) + 1, len(CASES)), np.int64)
    found = np.zeros((len(hashes.known), len(CASES)), np.int64)
    for article in articles:
        language = article.language
        codes, _ = tokenizer_for(language if tokenizer.has_dotless_i(language) else "")(article.text)
        found[hashes.occurrences(codes.view(np.uint64))] += 1  # Repeats count once.
        if pairs := [anchor(article.text[start:end], language) for start, end, _ in article.anchors]:
            linked[tuple(zip(*pairs, strict=True))] += 1
    # An anchor may be part of a word, or longer than any phrase that is looked for, and so not be found.
    return linked[:-1], np.maximum(linked[:-1], found[hashes.of_mentions])


class _PhraseHashes:
    """The sorted rolling hashes of the mentions and of their prefixes.

    With hashes, NumPy looks up all the n-grams of a text at once. That is faster than ahocorasick-rs or
    marisa-trie, which must make a Python object for each match.
    """

    def __init__(self, mentions: Sequence[str], bulk_tokenizer: BulkTokenizer) -> None:
        wholes, prefixes = [np.empty(0, np.uint64)], [np.empty(0, np.uint64)]
        for batch in batches(mentions, MENTIONS_AT_ONCE):
            codes, starts = bulk_tokenizer(" ".join(batch))
            ends = np.searchsorted(starts, np.cumsum([len(each) + 1 for each in batch]))
            lengths, rolled = np.diff(ends, prepend=0), np.zeros(len(batch), np.uint64)
            for length in range(lengths.max()):
                going = np.flatnonzero(lengths > length)
                if 0 < length < MAX_PHRASE_TOKENS:
                    prefixes.append(rolled[going])
                rolled[going] = _rolled(
                    rolled[going], codes.view(np.uint64)[(ends - lengths)[going] + length]
                )
            wholes.append(rolled)
        self.known = np.unique(np.concatenate([*wholes, *prefixes, np.array([_LAST])]))
        self.of_mentions = np.searchsorted(self.known, np.concatenate(wholes))
        self._is_prefix = np.zeros(len(self.known), bool)
        self._is_prefix[np.searchsorted(self.known, np.concatenate(prefixes))] = True
        # Hashes are spread evenly, so their top bits say about where to look.
        bits = len(self.known).bit_length() + 2
        self._shift = np.uint64(64 - bits)
        self._buckets = np.searchsorted(self.known, np.arange(1 << bits, dtype=np.uint64) << self._shift)

    def occurrences(self, codes: Array) -> tuple[Array, Array]:
        """Returns the index in `known` and the letter case of every n-gram of a text that is in `known`."""
        hashes = np.zeros(len(codes), np.uint64)

        def look_up(starts: Array, length: int) -> tuple[tuple[Array, Array], Array]:
            if length == 1:
                hashes[:] = rolled = _rolled(hashes, codes)
            else:
                hashes[starts] = rolled = _rolled(hashes.take(starts), codes.take(starts + (length - 1)))
            index = self._buckets.take((rolled >> self._shift).view(np.int64))
            further = np.flatnonzero(self.known.take(index) < rolled)
            index[further] = np.searchsorted(self.known, rolled[further])
            hit = self.known.take(index) == rolled
            return (index.compress(hit), starts.compress(hit)), hit & self._is_prefix.take(index)

        # Only prefixes shorter than `MAX_PHRASE_TOKENS` are known, so the end of the text is the only limit.
        found = [hits for _, _, hits in find_phrases(np.arange(len(codes), 0, -1), look_up)]
        indices, starts = np.concatenate([np.empty((2, 0), np.int64), *found], axis=1)
        return indices, (codes.take(starts) & np.uint64(3)).view(np.int64)


def _rolled(rolled: Array, codes: Array) -> Array:
    """Returns the hashes of the n-grams after one more token is added to each."""
    longer: Array = (rolled + (codes >> np.uint64(2))) * _MULTIPLIER
    return longer


def _code(token: str, language: str) -> int:
    """Returns a hash of the token's key, with its letter case in the two lowest bits."""
    return hash(phrases.key(token, language)) & ~3 | case(token)
