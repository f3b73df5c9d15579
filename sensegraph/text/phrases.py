"""The forms of a phrase: the one in which it is compared, and those under which a graph may store it."""

import unicodedata
from collections.abc import Iterable

from sensegraph.text import tokenizer, typography

ANY_LANGUAGE = "und"
"""The standard code for an undetermined language."""


def key(phrase: str, language: str = "") -> str:
    """Returns the form in which two phrases are the same whatever their letter case and typography."""
    return tokenizer.mention(typography.plain(phrase), language)


def name_key(name: str) -> str:
    """Returns the `key` of a name whose language is not known, in which i is the same with or without dot."""
    return key(name).replace("ı", "i")


def mention_texts(phrase: str, language: str = "") -> list[str]:
    """Returns each `Mention.text` that an anchor with the same key as this phrase is likely to have."""
    text = tokenizer.mention(phrase, language)
    if not language and not typography.may_vary(phrase):
        return [text]
    return list(dict.fromkeys([*typography.variants(text), _lower_cased(phrase)]))


def mention_language(anchors: Iterable[str], language: str) -> str:
    """Returns what an article must record for `stored_mention` to make the mentions of its anchors.

    It is empty wherever lower-casing alone makes them, as it did for all articles in release 0.1. So an
    article from that release is retracted by the rule that counted it, and is replaced by a second load
    only if its mentions change.
    """
    if tokenizer.has_dotless_i(language):
        return language
    is_simple = all(each.isascii() or tokenizer.mention(each) == _lower_cased(each) for each in anchors)
    return "" if is_simple else ANY_LANGUAGE


def stored_mention(anchor: str, mention_language: str) -> str:
    """Returns the `Mention.text` under which an anchor is counted, given what its article records."""
    return tokenizer.mention(anchor, mention_language) if mention_language else _lower_cased(anchor)


def _lower_cased(phrase: str) -> str:
    return " ".join(unicodedata.normalize("NFC", phrase).lower().split())
