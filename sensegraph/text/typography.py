"""Undoes what word processors and web pages do to a text, and lists how a plain phrase may have been set.

Unicode's NFKC is not used on whole texts. It leaves quotes, dashes and soft hyphens alone, and it changes
what some names mean: "km²" would become "km2", and "Java™" would become "JavaTM".
"""

import re
import unicodedata
from itertools import product

INVISIBLE_CHARACTERS = (
    "\u00ad\u034f\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff"
)
"""Soft hyphens, zero-width characters, direction marks and variation selectors, as a character class."""
# Persian and the Indic scripts spell with the two joiners, so there they are kept.
INVISIBLE = re.compile(f"[{INVISIBLE_CHARACTERS}](?<![\u0600-\u0dff][\u200c\u200d])")
MOST_MIXED_DASHES = 3
"""In a phrase with more dashes than this, they are taken to be all of one kind."""

# Ligatures, Arabic presentation forms, full-width letters and digits, and half-width kana. Forms that stand
# for something with a space in it are left out, so that a word stays one word.
_SHAPED = (
    "\u0132\u0133\ufb00-\ufc5d\ufc64-\ufdef\ufe80-\ufefc\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f"
)
_SHAPED_LETTERS = re.compile(f"[{_SHAPED}]+")
_UNUSUAL = re.compile(f"[{INVISIBLE_CHARACTERS}{_SHAPED}\u2010\u2011]")
_TO_FULL_WIDTH = {ord(mark): ord(mark) + 0xFEE0 for mark in "!#$%&()*+,/:;<=>?@[]~"}
_PLAIN_MARKS = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)} | {
    ord(mark): ascii
    for ascii, marks in {
        "'": "‘’‚‛ʼ′´‹›",
        '"': "“”„‟″«»",
        "-": "‒–—―−",
        "...": "…",
        " ": "\u00a0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
        "\n": "\u2028",
        "\n\n": "\u2029",
    }.items()
    for mark in marks
}
_OPENING = r"(?<![^\s(\[])"
_OPENING_SINGLE, _OPENING_DOUBLE = re.compile(_OPENING + "'"), re.compile(_OPENING + '"')
_ASCII = bytes(range(128))
_EAST_ASIAN = re.compile("[\u3041-\u9fff]")


def beyond_ascii(text: str) -> str:
    """Returns the characters that ASCII lacks. Picking them out is faster than searching the whole text."""
    encoded = text.encode("utf-8", "surrogatepass")
    return encoded.translate(None, _ASCII).decode("utf-8", "surrogatepass")


def plain_letters(text: str) -> str:
    """Returns the text with composed accents, and without invisible characters, ligatures or wide letters.

    Punctuation stays as it is, except that the hyphens which look like ASCII's become ASCII's.
    """
    if text.isascii():
        return text
    if _UNUSUAL.search(beyond_ascii(text)):
        text = INVISIBLE.sub("", text).replace("\u2010", "-").replace("\u2011", "-")
        text = _SHAPED_LETTERS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return unicodedata.normalize("NFC", text)


def plain(text: str) -> str:
    """Returns the text with plain letters, and with ASCII's quotes, dashes and spaces."""
    return text if text.isascii() else plain_letters(text).translate(_PLAIN_MARKS)


def may_vary(phrase: str) -> bool:
    """Returns False for a phrase that is its own only variant, which most are."""
    return not phrase.isascii() or "-" in phrase or "'" in phrase or '"' in phrase or "..." in phrase


def variants(phrase: str) -> list[str]:
    """Returns the phrase as it is, then plain, and then with each usual style of quotes and dashes.

    The graph's indexes compare exactly, so a phrase is looked up under all of these.
    """
    if not may_vary(phrase):
        return [phrase]
    found = [simple := plain(phrase)]
    for mark, styles in (("'", _apostrophes), ('"', _quotes), ("-", _dashes)):
        if mark in simple:
            found = [styled for each in found for styled in (each, *styles(each))]
    found.append(simple.replace("...", "…"))
    if _EAST_ASIAN.search(simple):
        found.append(simple.translate(_TO_FULL_WIDTH))
    return list(dict.fromkeys([phrase, plain_letters(phrase), *found]))


def _apostrophes(phrase: str) -> list[str]:
    styles = [phrase.replace("'", "’"), _OPENING_SINGLE.sub("‘", phrase).replace("'", "’")]
    return styles if phrase.isascii() else [*styles, phrase.replace("'", "ʼ")]


def _quotes(phrase: str) -> list[str]:
    return [_OPENING_DOUBLE.sub(left, phrase).replace('"', right) for left, right in ("“”", "«»", "„“")]


def _dashes(phrase: str) -> list[str]:
    first, *others = phrase.split("-")
    mixes = product("-–", repeat=len(others)) if len(others) <= MOST_MIXED_DASHES else ()
    mixed = (first + "".join(map(str.__add__, dashes, others)) for dashes in mixes)
    return [*mixed, phrase.replace("-", "–"), phrase.replace("-", "—")]
