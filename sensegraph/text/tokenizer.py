"""Defines what a word is and how a mention is normalised, for all the other packages."""

import re
import unicodedata
from bisect import bisect_right
from itertools import pairwise

from icu4py.breakers import WordBreaker

from sensegraph.text import typography

VERSION = 3
"""Raise this whenever text comes to be cut differently. Each run stores it, and a run of another version
is refused, because its vocabulary would not fit the words of a text."""
COMPATIBLE_VERSIONS = (1, 2)
"""Older versions whose runs are still used. Version 2 differs only in words with an invisible character, an
unusual form of a letter, or a Turkish capital I. Version 1 also took a whole run of letters for one word in
scripts that have no spaces."""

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
_MAYBE_INVISIBLE = re.compile(f"[{typography.INVISIBLE_CHARACTERS}]")
_DOTLESS_I_LANGUAGES = frozenset(("tr", "az"))
_CAPITAL_DOTLESS_I = re.compile("I(?!\u0307)")
_FINAL_SIGMA = re.compile(r"σ(?<=[ά-ώἀ-ῼ]σ)\b")


def has_dotless_i(language: str) -> bool:
    """Returns whether the language with this code pairs I with ı, as Turkish and Azerbaijani do."""
    return language.partition("-")[0].lower() in _DOTLESS_I_LANGUAGES


def lower_i(text: str, language: str = "") -> str:
    """Returns the text with İ and the Turkish I in lower case. Every character keeps its offset."""
    if language and has_dotless_i(language):
        text = _CAPITAL_DOTLESS_I.sub("ı", text)
    return text.replace("İ", "i")


def lower(text: str, language: str = "") -> str:
    """Returns the text in lower case and with plain letters. For one word, that is its `Word.text`."""
    if text.isascii() and not language:
        return text.lower()
    # `str.lower` turns İ into an i with a second dot, and takes the Σ of "ΟΔΟΣ.Α" for one inside a word.
    text = lower_i(typography.plain_letters(text), language).lower().replace("i\u0307", "i")
    return _FINAL_SIGMA.sub("ς", text) if "σ" in text else text


def words(text: str, language: str = "") -> list[str]:
    """Returns the text's words in lower case.

    A word is a run of letters and digits. In a script without spaces, it is a word of ICU's dictionary.
    """
    text = lower(text, language)
    if not _has(_UNSPACED, text):
        return _WORD.findall(text)
    return [text[start:end] for start, end in spans(text)]


def spans(text: str, pattern: re.Pattern[str] = _WORD) -> list[tuple[int, int]]:
    """Returns the start and end of each word, or of each match of another token pattern.

    Invisible characters are passed over: a token may have one inside it, but never at an end.
    """
    if _has(_MAYBE_INVISIBLE, text):
        places = [each.start() - earlier for earlier, each in enumerate(typography.INVISIBLE.finditer(text))]
        return [
            (start + bisect_right(places, start), end + bisect_right(places, end - 1))
            for start, end in _spans(typography.INVISIBLE.sub("", text), pattern)
        ]
    return _spans(text, pattern)


def _spans(text: str, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
    parts = pairwise([0, *cuts(text), len(text)])
    return [word.span() for start, end in parts for word in pattern.finditer(text, start, end)]


def cuts(text: str) -> list[int]:
    """Returns the offsets at which ICU finds word boundaries in scripts without spaces."""
    found = []
    for run in _UNSPACED.finditer(text) if _has(_UNSPACED, text) else ():
        found += [run.start(), *(run.start() + end for _, end in WordBreaker(run[0], "und").segments())]
    return found


def _has(characters: re.Pattern[str], text: str) -> bool:
    """Returns whether the text has one of these characters, none of which is in ASCII."""
    return not text.isascii() and characters.search(typography.beyond_ascii(text)) is not None


def is_word(token: str) -> bool:
    return _WORD.match(token) is not None


def mention(phrase: str, language: str = "") -> str:
    """Returns a phrase as `Mention.text` stores it: in lower case, with plain letters and single spaces."""
    return " ".join(lower(phrase, language).split())
