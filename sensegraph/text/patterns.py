"""A pattern is a sentence with placeholders for its two entities: "{subject} was born in {object}."

The pattern of a question has only the object's placeholder, because its subject is the answer.
"""

import re

from sensegraph.core.records import Span
from sensegraph.text import tokenizer

SUBJECT, OBJECT = "{subject}", "{object}"
MASK = "\0"
"""The character that stands in for an entity or a blank, so that no name is found across it."""
MAX_LENGTH = 1000
"""The most characters in a sentence, whose pattern must fit in a key of a Neo4j index."""

_PLACEHOLDER = re.compile(f"({re.escape(SUBJECT)}|{re.escape(OBJECT)})")


def make(text: str, subject: Span | None, object: Span) -> str:
    """Returns the text with placeholders in place of the two spans, which must not overlap.

    An empty span inserts its placeholder.
    """
    # Braces become brackets, so that the text cannot spell a placeholder.
    text = text.replace("{", "(").replace("}", ")")
    places = [(object, OBJECT), *([(subject, SUBJECT)] if subject else [])]
    for (start, end), placeholder in sorted(places, key=lambda place: place[0], reverse=True):
        text = text[:start] + placeholder + text[end:]
    return " ".join(text.split())


def tokens(pattern: str) -> list[str]:
    """Returns the pattern's words and placeholders, in order."""
    parts = _PLACEHOLDER.split(pattern)
    return [token for at, part in enumerate(parts) for token in ([part] if at % 2 else tokenizer.words(part))]


def words(pattern: str) -> list[str]:
    """Returns the pattern's words, without its placeholders."""
    return tokenizer.words(_PLACEHOLDER.sub(" ", pattern))


def masked(pattern: str) -> str:
    """Returns the pattern with `MASK` in place of each placeholder."""
    return _PLACEHOLDER.sub(MASK, pattern)


def is_question(pattern: str) -> bool:
    return SUBJECT not in pattern


def cut_short(pattern: str) -> str:
    """Returns the pattern up to its last placeholder, as a user would type it to have it completed.

    A question is returned whole.
    """
    return pattern if is_question(pattern) else "".join(_PLACEHOLDER.split(pattern)[:-1])


def core(pattern: str, margin: int = 3) -> str:
    """Returns a sentence's pattern with only so many words before and after its two placeholders.

    A question is returned whole.
    """
    if is_question(pattern):
        return pattern
    before, *middle, after = _PLACEHOLDER.split(pattern)
    return " ".join([*before.split()[-margin:], "".join(middle), *after.split()[:margin]])
