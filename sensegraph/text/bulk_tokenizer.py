"""Tokenises a whole corpus with NumPy, as `tokenizer` would, without making a string of each token."""

import re
import sys
from collections.abc import Callable
from functools import cache

import numpy as np

from sensegraph.core.vectors import Array
from sensegraph.text import tokenizer, typography
from sensegraph.text.tokenizer import MAX_WORD_LENGTH, WORD_PATTERN

SPACE, MARK, LETTER, INVISIBLE = range(4)
"""The kinds of character. A mark is anything but a space or a part of a word, such as punctuation."""
SLOT_BITS = 22
"""The cache of token values has two to the power of this many slots."""
_WEIGHTS = np.random.default_rng(0).integers(2**64, size=MAX_WORD_LENGTH, dtype=np.uint64) | np.uint64(1)
_NO_CUTS = np.empty(0, np.int64)


class BulkTokenizer:
    """Turns a text into one number for each token. A token is a word or a punctuation mark.

    The function `value` gives the number of a token, which it gets with plain letters. Its results are
    cached by the token's hash, in bounded memory.
    """

    def __init__(self, value: Callable[[str], int]) -> None:
        self._value = value
        self._hashes, self._values = np.zeros(1 << SLOT_BITS, np.uint64), np.zeros(1 << SLOT_BITS, np.int64)

    def __call__(self, text: str, cuts: Array = _NO_CUTS) -> tuple[Array, Array]:
        """Returns each token's value and its start. No token reaches across an offset in `cuts`."""
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        kinds = _kinds().take(codes)
        if kinds.max(initial=SPACE) < INVISIBLE:
            return self._tokens(text, codes, kinds, cuts)
        shown = np.delete(
            np.arange(len(text)), [each.start() for each in typography.INVISIBLE.finditer(text)]
        )
        kinds[kinds == INVISIBLE] = MARK  # These include the joiners that a script spells with.
        visible = typography.INVISIBLE.sub("", text)
        values, starts = self._tokens(visible, codes[shown], kinds[shown], np.searchsorted(shown, cuts))
        return values, shown[starts]

    def _tokens(self, text: str, codes: Array, kinds: Array, cuts: Array) -> tuple[Array, Array]:
        begins = kinds == MARK
        begins[1:] |= kinds[1:] > kinds[:-1]
        begins[:1] = kinds[:1]
        cuts = np.append(cuts, np.array(tokenizer.cuts(text), np.int64))
        begins[cuts[cuts < len(codes)]] = True
        places = np.flatnonzero(kinds)
        firsts, lengths = _token_bounds(begins[places])
        if not len(firsts):
            return firsts, firsts
        offsets = np.arange(len(places)) - np.repeat(firsts, lengths)
        if lengths.max() > MAX_WORD_LENGTH:
            offsets %= MAX_WORD_LENGTH
            firsts, lengths = _token_bounds(offsets == 0)
        hashes = np.add.reduceat(_WEIGHTS.take(offsets) * (codes.take(places) + np.uint32(1)), firsts)
        starts, slots = places[firsts], (hashes >> np.uint64(64 - SLOT_BITS)).view(np.int64)
        values = self._values.take(slots)
        if len(new := np.flatnonzero(self._hashes.take(slots) != hashes)):
            _, once, repeats = np.unique(hashes[new], return_index=True, return_inverse=True)
            spans = zip(starts[new[once]].tolist(), lengths[new[once]].tolist(), strict=True)
            # A joiner that is a token on its own has no plain letters.
            tokens = (text[at : at + length] for at, length in spans)
            values[new] = np.array([self._value(typography.plain_letters(each) or each) for each in tokens])[
                repeats
            ]
            # If two new tokens share a slot, its hash and its value must come from the same one.
            kept = new[np.unique(slots[new], return_index=True)[1]]
            self._hashes[slots[kept]], self._values[slots[kept]] = hashes[kept], values[kept]
        return values, starts


def _token_bounds(begins: Array) -> tuple[Array, Array]:
    """Returns each token's first index and its length, given a mask of where tokens begin."""
    firsts = np.flatnonzero(begins)
    return firsts, np.diff(firsts, append=len(begins))


@cache
def _kinds() -> Array:
    """Returns the kind of every code point: `SPACE`, `MARK`, `LETTER` or `INVISIBLE`."""
    kinds = np.full(sys.maxunicode + 1, MARK, np.uint8)
    characters = np.arange(len(kinds), dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    invisible = f"[{typography.INVISIBLE_CHARACTERS}]"
    for kind, pattern in ((SPACE, r"\s+"), (LETTER, WORD_PATTERN), (INVISIBLE, invisible)):
        for run in re.finditer(pattern, characters):
            kinds[run.start() : run.end()] = kind
    return kinds
