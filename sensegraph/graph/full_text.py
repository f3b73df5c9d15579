"""Writes searches of the full-text indexes in Lucene's syntax.

Only words in lower case reach Lucene. So nothing that was typed is taken for syntax.
"""

import re

from sensegraph.text import tokenizer

SEARCHED_WORDS = 8
_WORD = re.compile(rf"{tokenizer.WORD_PATTERN}(?:['.]{tokenizer.WORD_PATTERN})*")
"""A word as Lucene cuts it, which keeps "O'Brien" and "U.S" whole."""


def searches(name: str) -> list[str]:
    """Returns searches for a name as it is typed, with a slip in any word, and with its words cut short."""
    words = tokenizer.words(name.replace("_", " "))[:SEARCHED_WORDS]
    slips = [f"({word} OR {word}~{1 if len(word) < 6 else 2})" if len(word) > 2 else word for word in words]
    starts = [f"{word}*" if len(word) > 2 else word for word in words]
    found = " ".join(words), " AND ".join(slips), " ".join(slips), " AND ".join(starts)
    return list(filter(None, dict.fromkeys(found)))


def with_phrase(phrase: str) -> str:
    """Returns a search for the names that hold the phrase's words in that order."""
    return f'"{" ".join(_WORD.findall(tokenizer.lower(phrase))[:SEARCHED_WORDS])}"'


def with_any_stem(phrase: str) -> str:
    """Returns a search for the names that hold any of the phrase's words, perhaps with another ending."""
    words = tokenizer.words(phrase)[:SEARCHED_WORDS]
    stems = (f"({word} {word[: max(len(word) - 3, 4)]}*^4)" if len(word) > 4 else word for word in words)
    return " ".join(stems) or '""'
