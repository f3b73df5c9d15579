"""Turns what a user types into a pattern and its known entity."""

import re
from collections.abc import Callable

from sensegraph.core.records import Blank
from sensegraph.errors import UnknownNameError, UsageError
from sensegraph.text import patterns, typography
from sensegraph.text.gazetteer import Found, Gazetteer, has_proper_name

Find = Callable[[str], list[Found]]
"""A function that returns the entities that a text names."""
BLANK = "___"
_BLANK = re.compile(r"_{3,}|(?<!\w)__(?!\w)")
_PRONOUN = re.compile(r"^(?i:he|she|it|they)\b")
_OPENING_PHRASE = re.compile(
    r"(?i:in|on|at|after|before|during|since|from|with|as|for|by|like|unlike) [^,]*,"
)


def checked(text: str, what: str, example: str) -> str:
    """Returns the text in plain typography, or raises UsageError if it is empty or too long."""
    if len(text) > patterns.MAX_LENGTH:
        raise UsageError(f"The {what} has {len(text):,} characters. Shorten it to {patterns.MAX_LENGTH:,}.")
    text = " ".join(typography.plain(text.encode(errors="replace").decode()).split())
    if not re.search(r"[^\W_]", text):
        raise UsageError(f'The {what} is empty. Give one such as "{example}".')
    return text


def with_blank(text: str) -> str:
    """Checks the text and returns it with exactly one blank, which is added at its end if it has none."""
    text = checked(text, "text", "Albert Einstein was born in ___")
    if (count := len(_BLANK.findall(text))) > 1:
        raise UsageError(f"The text has {count} blanks. Keep one ___, and write out the others.")
    if not count and text.endswith("?"):
        raise UsageError("That is a question. Ask it with `answer`, or mark a blank with ___.")
    return _BLANK.sub(BLANK, text) if count else f"{text.rstrip('. ')} ___"


def question(text: str) -> str:
    """Checks a question and returns it with single spaces."""
    text = checked(text, "question", "Where was Albert Einstein born?")
    if _BLANK.search(text):
        raise UsageError("The question has a blank. Fill it with `complete`, or ask with a word such as who.")
    return text


def sentence_pattern(
    text: str, names: Gazetteer, given: int | None, as_named: str, find: Find | None = None
) -> Blank:
    """Returns the pattern and the known entity of a sentence with a blank.

    `given` is the row of the entity that the user named as `as_named`. If it is None, the entity is found in
    the text. Of the known entity and the blank, the one that comes first is the subject.
    """
    masked = text.replace(BLANK, patterns.MASK * len(BLANK))
    if given is None:
        start, end, given, _ = _subject(masked, find or names.find)
    elif place := names.place(given, masked, as_named):
        start, end = place
    elif text.startswith(BLANK):
        text = text.rstrip(".") + " "
        start = end = len(text)
    else:
        text = " " + _PRONOUN.sub("", text)
        start = end = 0
    blank = text.index(BLANK), text.index(BLANK) + len(BLANK)
    subject, object = sorted((blank, (start, end)))
    return Blank(given, patterns.make(text, subject, object), asks_subject=subject == blank)


def question_pattern(
    text: str, names: Gazetteer, given: int | None, as_named: str, find: Find | None = None
) -> Blank:
    """Returns the pattern and the topic entity of a question.

    Unless the topic's row is `given`, the longest name in the text is taken for the topic.
    """
    if given is None:
        start, end, given, _ = max(
            _candidates(text, find or names.find, "--topic"), key=lambda each: each.end - each.start
        )
    else:
        start, end = names.place(given, text, as_named) or (len(text) + 1, len(text) + 1)
    return Blank(given, patterns.make(f"{text} ", None, (start, end)), asks_subject=True)


def _subject(text: str, find: Find) -> Found:
    """Returns the name that is the sentence's known entity, which is usually the first.

    An opening phrase and an office are passed over: in "In France, President Bush met", it is Bush.
    """
    found = _candidates(text, find, "--subject")
    opening = _OPENING_PHRASE.match(text)
    return min(
        found,
        key=lambda each: (
            bool(opening and each.end <= opening.end()),
            each.proper and any(other.start == each.end + 1 for other in found),
            each.start if each.proper else each.start - each.end,
        ),
    )


def _candidates(text: str, find: Find, flag: str) -> list[Found]:
    """Returns the names that could be the known entity, or raises UnknownNameError.

    Common words name entities too. They count only if the text has no proper name, known or unknown.
    """
    found = find(text)
    if has_proper_name(text):
        found = [each for each in found if each.proper]
    if not found:
        raise UnknownNameError(
            f"The text names no entity that has trained facts. Write one's full name, or give it with {flag}."
        )
    return found
