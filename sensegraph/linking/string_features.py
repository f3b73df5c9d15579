"""Features that compare the spelling of a mention with a candidate's title."""

import re
import unicodedata
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from sensegraph.text import tokenizer, typography
from sensegraph.text.casing import LOWER, case_of

_QUALIFIED = re.compile(r"(.+?)(?: \((.*)\)|, (.*))")
_GAPS = re.compile("_( _)+")
FEATURES = (
    "same same_case same_base prefix suffix inside holds initials common_start length_ratio bracket comma "
    "title_words capital_words extra_words lacking_words dated"
).split()


class StringFeatures(NamedTuple):
    """The result of comparing a phrase with a title."""

    features: tuple[float, ...]
    """The values of the features that `FEATURES` names, in that order."""
    base: str
    """The title's words, without its qualifier."""
    extra: list[str]
    """The title's words that the phrase lacks."""
    kind: str
    """The title with a gap for the phrase, such as "_ national football team"."""


@lru_cache(1 << 16)
def compare(written: str, title: str, language: str = "") -> StringFeatures:
    """Compares a phrase, as the text writes it, with a title."""
    (written, phrase, words, stems), title = _phrase(written, language), typography.plain(title)
    if written.isascii():
        title = without_accents(title)
    qualified = _QUALIFIED.fullmatch(title)
    written_base = qualified[1] if qualified else title
    whole = tokenizer.mention(title, language)
    title_words = tokenizer.words(whole)
    base = tokenizer.mention(written_base, language) if qualified else whole
    extra = [word for word in title_words if word not in words]
    capitals = [word for word in written_base.split() if case_of(word) != LOWER]
    initials = ["".join([word[0] for word in each]) for each in (capitals, base.split())]
    features = (
        phrase == whole,
        written[1:] == written_base[1:],
        phrase == base,
        base.startswith(phrase + " "),
        base.endswith(" " + phrase),
        phrase in base,
        base in phrase,
        phrase.replace(".", "") in [tokenizer.lower(each, language) for each in initials],
        sum(takewhile(bool, map(str.__eq__, phrase, base))) / max(len(phrase), 1),
        len(whole) / max(len(phrase), 1),
        bool(qualified and qualified[2]),
        bool(qualified and qualified[3]),
        len(title_words),
        len(capitals) / max(len(written_base.split()), 1),
        len(extra),
        sum([word not in title_words for word in words]),
        title[:4].isdigit(),
    )
    # Words are compared by four letters, so that "Russian" leaves a gap in "Russia". All numbers become 0.
    kind = " ".join(["_" if word[:4] in stems else "0" if word.isdigit() else word for word in title_words])
    base_words = tokenizer.words(base) if qualified else title_words
    return StringFeatures(features, " ".join(base_words), extra, _GAPS.sub("_", kind))


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join([each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each)])


@lru_cache(1 << 8)
def _phrase(written: str, language: str) -> tuple[str, str, list[str], set[str]]:
    """Returns the phrase in plain typography and in lower case, its words, and their first four letters."""
    phrase = tokenizer.mention(plain := typography.plain(written), language)
    words = tokenizer.words(phrase)
    return plain, phrase, words, {word[:4] for word in words}
