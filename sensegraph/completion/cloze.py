"""Turns what a user types into a pattern and its known entity."""

import re
from collections.abc import Callable
from typing import NamedTuple

from sensegraph.core.records import Blank, Span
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
MOST_OPTIONS = 6
NAMESAKE, OTHER_NAME, COMMON_WORD = 0.4, 0.4, 0.15
"""The priors, beside the first choice's 1, of another bearer of a name, of another name in the text, and of a
common word where the text has proper names.
"""


class Option(NamedTuple):
    """One choice of the known entity, with its prior."""

    blank: Blank
    prior: float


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


def sentence_blanks(
    text: str, names: Gazetteer, given: int | None, as_named: str, find: Find | None = None
) -> list[Option]:
    """Returns the ways to read a sentence with a blank, the likeliest first.

    `given` is the row of the entity that the user named as `as_named`. If it is None, the entity is found in
    the text. Of the known entity and the blank, the one that comes first is the subject.
    """
    masked = text.replace(BLANK, patterns.MASK * len(BLANK))
    if given is None:
        found = _names(masked, find or names.find, "--subject")
        places = _alternatives(masked, _subject(masked, _preferred(found)), found, names)
    elif place := names.place(given, masked, as_named):
        places = [(given, place, 1)]
    elif text.startswith(BLANK):
        text = text.rstrip(".") + " "
        places = [(given, (len(text), len(text)), 1)]
    else:
        text = " " + _PRONOUN.sub("", text)
        places = [(given, (0, 0), 1)]
    blank = text.index(BLANK), text.index(BLANK) + len(BLANK)
    return [
        Option(Blank(known, patterns.make(text, *sorted((blank, span))), blank < span), prior)
        for known, span, prior in places
    ]


def question_blanks(
    text: str, names: Gazetteer, given: int | None, as_named: str, find: Find | None = None
) -> list[Option]:
    """Returns the ways to read a question, the likeliest first.

    Unless the topic's row is `given`, the longest name in the text is the likeliest topic.
    """
    if given is None:
        found = _names(text, find or names.find, "--topic")
        longest = max(_preferred(found), key=lambda each: each.end - each.start)
        places = _alternatives(text, longest, found, names)
    else:
        places = [(given, names.place(given, text, as_named) or (len(text) + 1, len(text) + 1), 1)]
    return [
        Option(Blank(known, patterns.make(f"{text} ", None, span), True), prior)
        for known, span, prior in places
    ]


def _alternatives(
    text: str, first: Found, found: list[Found], names: Gazetteer
) -> list[tuple[int, Span, float]]:
    """Returns the entity, the span and the prior of the first choice, its namesakes and the other names."""
    places = []
    for each in found:
        prior = 1 if each == first else OTHER_NAME if each.proper == first.proper else COMMON_WORD
        bearers = dict.fromkeys([each.entity, *names.bearers(text[each.start : each.end])[:MOST_OPTIONS]])
        places += [
            (row, (each.start, each.end), prior * (NAMESAKE if at else 1)) for at, row in enumerate(bearers)
        ]
    return sorted(places, key=lambda place: -place[2])[:MOST_OPTIONS]


def _subject(text: str, found: list[Found]) -> Found:
    """Returns the name that is the sentence's known entity, which is usually the first.

    An opening phrase and an office are passed over: in "In France, President Bush met", it is Bush.
    """
    opening = _OPENING_PHRASE.match(text)
    return min(
        found,
        key=lambda each: (
            bool(opening and each.end <= opening.end()),
            each.proper and any(other.start == each.end + 1 for other in found),
            each.start if each.proper else each.start - each.end,
        ),
    )


def _names(text: str, find: Find, flag: str) -> list[Found]:
    """Returns the names that could be the known entity, or raises UnknownNameError.

    Common words name entities too, but none of them stands in for a proper name that the graph lacks.
    """
    found = find(text)
    if not found or (has_proper_name(text) and not any(each.proper for each in found)):
        raise UnknownNameError(
            f"The text names no entity that has trained facts. Write one's full name, or give it with {flag}."
        )
    return found


def _preferred(found: list[Found]) -> list[Found]:
    return [each for each in found if each.proper] or found
