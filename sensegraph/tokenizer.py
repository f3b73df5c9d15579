"""The one definition of a word and of a mention."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

VERSION = 1
"""Stored with each run: vectors only fit text that is cut the same way."""

MAX_WORD_LENGTH = 100
CUT = "CUT"
"""No word, since those are in lower case."""

# `\w` leaves out combining marks, without which words in Indic scripts fall apart.
_MARKS = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M")
WORD_PATTERN = rf"[\w{_MARKS}]{{1,{MAX_WORD_LENGTH}}}"
_WORD = re.compile(WORD_PATTERN)


def words(text: str) -> list[str]:
    """Lower-case runs of letters and digits."""
    return _WORD.findall(text.lower())


def spans(text: str) -> list[tuple[int, int]]:
    """Where the words are."""
    return [word.span() for word in _WORD.finditer(text)]


def words_with_cuts(text: str, cuts: Iterable[int]) -> list[str]:
    """The words between each of these rising offsets and the next, with `CUT` at every offset."""
    text = text.replace("\0", " ")
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    return _WORD.findall("\0".join(pieces).lower().replace("\0", f" {CUT} "))


def mention(phrase: str) -> str:
    """The `Mention.text` of a phrase: lower case, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", phrase).lower().split())
