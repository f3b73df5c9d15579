"""The one definition of a word and of a mention."""

import re
import unicodedata

VERSION = 1
"""Stored with each run: vectors only fit text that is cut the same way."""

MAX_WORD_LENGTH = 100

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


def is_word(piece: str) -> bool:
    return _WORD.match(piece) is not None


def mention(phrase: str) -> str:
    """The `Mention.text` of a phrase: lower case, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", phrase).lower().split())
