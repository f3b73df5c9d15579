"""A pattern is a sentence with placeholders for its two entities. A question's has none for its subject."""

import re

from sensegraph.core.records import Span
from sensegraph.text import tokenizer

SUBJECT, OBJECT = "{subject}", "{object}"
MASK = "\0"
"""Stands where an entity is, so that no name is found across it."""
MAX_LENGTH = 1000
"""Characters in a sentence. Its pattern must fit an index key."""

_PLACEHOLDER = re.compile(f"({re.escape(SUBJECT)}|{re.escape(OBJECT)})")


def make(text: str, subject: Span | None, object: Span) -> str:
    """The spans must not overlap. An empty one inserts its placeholder."""
    # Braces become brackets, so that the text cannot spell a placeholder.
    text = text.replace("{", "(").replace("}", ")")
    places = [(object, OBJECT), *([(subject, SUBJECT)] if subject else [])]
    for (start, end), placeholder in sorted(places, key=lambda place: place[0], reverse=True):
        text = text[:start] + placeholder + text[end:]
    return " ".join(text.split())


def tokens(pattern: str) -> list[str]:
    """Its words and placeholders."""
    pieces = _PLACEHOLDER.split(pattern)
    return [
        token for at, piece in enumerate(pieces) for token in ([piece] if at % 2 else tokenizer.words(piece))
    ]


def words(pattern: str) -> list[str]:
    return tokenizer.words(_PLACEHOLDER.sub(" ", pattern))


def masked(pattern: str) -> str:
    return _PLACEHOLDER.sub(MASK, pattern)


def is_question(pattern: str) -> bool:
    return SUBJECT not in pattern


def cut_short(pattern: str) -> str:
    """As far as a user has typed it, when the later entity is what comes next."""
    return pattern if is_question(pattern) else "".join(_PLACEHOLDER.split(pattern)[:-1])
