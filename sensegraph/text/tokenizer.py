"""Defines what a word is and how a mention is normalised, for all the other packages."""

import re
import unicodedata
from itertools import pairwise

from icu4py.breakers import WordBreaker

VERSION = 2
"""Raise this whenever text comes to be cut differently. Each run stores it, and a run of another version
is refused, because its vocabulary would not fit the words of a text."""
COMPATIBLE_VERSIONS = (1,)
"""Older versions whose runs are still used. Version 1 differs only in scripts that have no spaces, where it
took a whole run of letters for one word."""

MAX_WORD_LENGTH = 100

# `\w` leaves out combining marks, without which words in Indic scripts fall apart.
_MARKS = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M")
WORD_PATTERN = rf"[\w{_MARKS}]{{1,{MAX_WORD_LENGTH}}}"
_WORD = re.compile(WORD_PATTERN)
# Thai, Lao, Burmese, Khmer, Japanese and Chinese.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U000323af]{1,1000}"
)


def words(text: str) -> list[str]:
    """Returns the text's words in lower case.

    A word is a run of letters and digits. In a script without spaces, it is a word of ICU's dictionary.
    """
    text = text.lower()
    return [text[start:end] for start, end in spans(text)] if _UNSPACED.search(text) else _WORD.findall(text)


def spans(text: str, pattern: re.Pattern[str] = _WORD) -> list[tuple[int, int]]:
    """Returns the start and end of each word, or of each match of another token pattern."""
    parts = pairwise([0, *cuts(text), len(text)])
    return [word.span() for start, end in parts for word in pattern.finditer(text, start, end)]


def cuts(text: str) -> list[int]:
    """Returns the offsets at which ICU finds word boundaries in scripts without spaces."""
    found = []
    for run in _UNSPACED.finditer(text):
        found += [run.start(), *(run.start() + end for _, end in WordBreaker(run[0], "und").segments())]
    return found


def is_word(token: str) -> bool:
    return _WORD.match(token) is not None


def mention(phrase: str) -> str:
    """Returns a phrase as `Mention.text` stores it: in lower case, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", phrase).lower().split())
