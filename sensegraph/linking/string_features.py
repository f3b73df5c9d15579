"""Features that compare the spelling of a mention with a candidate's title."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from sensegraph.text import tokenizer, typography
from sensegraph.text.casing import LOWER, case_of

_QUALIFIED = re.compile(r"(.+?)(?: \((.*)\)|, (.*))")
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
    written, title = typography.plain(written), typography.plain(title)
    qualified = _QUALIFIED.fullmatch(title)
    written_base = qualified[1] if qualified else title
    phrase, whole, base = (tokenizer.mention(each, language) for each in (written, title, written_base))
    words, title_words = tokenizer.words(phrase), tokenizer.words(whole)
    extra = [word for word in title_words if word not in words]
    capitals = [word for word in written_base.split() if case_of(word) != LOWER]
    initials = ("".join(word[0] for word in each) for each in (capitals, base.split()))
    letters = phrase.replace(".", "")
    features = (
        phrase == whole,
        written[1:] == written_base[1:],
        phrase == base,
        base.startswith(phrase + " "),
        base.endswith(" " + phrase),
        phrase in base,
        base in phrase,
        letters in (tokenizer.lower(each, language) for each in initials),
        sum(takewhile(bool, map(str.__eq__, phrase, base))) / max(len(phrase), 1),
        len(whole) / max(len(phrase), 1),
        bool(qualified and qualified[2]),
        bool(qualified and qualified[3]),
        len(title_words),
        len(capitals) / max(len(written_base.split()), 1),
        len(extra),
        sum(word not in title_words for word in words),
        title[:4].isdigit(),
    )
    # Words are compared by four letters, so that "Russian" leaves a gap in "Russia". All numbers become 0.
    stems = {word[:4] for word in words}
    kind = " ".join("_" if word[:4] in stems else "0" if word.isdigit() else word for word in title_words)
    return StringFeatures(features, " ".join(tokenizer.words(base)), extra, re.sub("_( _)+", "_", kind))
