"""Finds what looks like a proper name by its capitals and its neighbours, whether or not the graph has it."""

import re
from collections.abc import Container

from sensegraph.linking import word_lists
from sensegraph.linking.tokens import NGram, Tokens
from sensegraph.linking.word_lists import CALENDAR, HONORIFICS
from sensegraph.text.casing import LOWER

WRAPPED_LINE = 40
"""A line with so many characters may have been wrapped inside a name."""
_DOTTED = re.compile(r"(?:[^\W\d_]\.){2,}")


def capitalised_runs(text: Tokens, apart: Container[int] = ()) -> list[NGram]:
    """Returns the longest runs of capitalised words, such as "Filip De Wilde", "J. O'Neill" and "U.N.".

    A run holds no function word, date or honorific, and none of the tokens whose positions are in `apart`.
    """
    runs: list[NGram] = []
    for at in (at for at, case in enumerate(text.cases) if case != LOWER and at not in apart):
        word = text.lower[at]
        is_initial = len(word) == 1 and text.written[at + 1 : at + 2] == ["."]
        if word in CALENDAR or word in HONORIFICS or (text.is_function_word(at, at) and not is_initial):
            continue
        if runs and _are_joined(text, runs[-1][1], at):
            runs[-1] = runs[-1][0], at
        else:
            runs.append((at, at))
    return [
        (first, last + is_dotted_acronym(text.text[text.spans[first][0] : text.spans[last][1] + 1]))
        for first, last in runs
    ]


def is_dotted_acronym(phrase: str) -> bool:
    return _DOTTED.fullmatch(phrase) is not None


def is_date(text: Tokens, first: int, last: int) -> bool:
    words = text.lower[first : last + 1]
    return not CALENDAR.isdisjoint(words) and all(word in CALENDAR or word.isdigit() for word in words)


def is_honorific(text: Tokens, first: int, last: int) -> bool:
    """Returns whether the n-gram is a title and no more, such as "Prime Minister"."""
    precedes_name = text.gap(last + 1) == " " and text.cases[last + 1] != LOWER
    titles = HONORIFICS if precedes_name else word_lists.OFFICES
    return titles.issuperset(word for word in text.lower[first : last + 1] if word != "-")


def is_private(text: Tokens, at: int) -> bool:
    """Returns whether the words before this one say that it names somebody whom the writer knows."""
    before = at - 1 - (text.lower[at - 1] == ",")
    if before < 0:
        return False
    word, earlier = text.lower[before], text.lower[max(before - 3, 0) : before]
    if word in word_lists.GREETINGS:
        return text.opens_sentence(before) or text.opens_sentence(before - 1)
    return word in word_lists.ACQUAINTANCES and not word_lists.POSSESSIVES.isdisjoint(earlier)


def _are_joined(text: Tokens, last: int, later: int) -> bool:
    """Returns whether only a space, particles, "-on-" or an initial's mark stands between two words."""
    if later - last > 4:
        return False
    between = text.written[last + 1 : later]
    if len(text.written[last]) == 1 and between in (["'"], ["."]):
        return not text.gap(last + 1) and text.gap(later) in ("", " ")
    if between[:1] == between[-1:] == ["-"] and len(between) == 3:
        return not any(map(text.gap, range(last + 1, later + 1)))
    is_spaced = text.gap(last + 1) == " " or _is_wrapped(text, last)
    return is_spaced and (not between or _are_particles(between, text.gap(later)))


def _is_wrapped(text: Tokens, at: int) -> bool:
    """Returns whether the token ends a long line, which goes on in the next. A list has short lines."""
    end = text.spans[at][1]
    is_long = end >= WRAPPED_LINE and "\n" not in text.text[end - WRAPPED_LINE : end]
    return is_long and text.gap(at + 1).count("\n") == 1


def _are_particles(tokens: list[str], gap: str) -> bool:
    """Returns whether the tokens and the gap after them are such as "van der " or "al-"."""
    words = tokens[:-1] if tokens[-1] == "-" and not gap else tokens
    return bool(words) and gap in ("", " ") and word_lists.PARTICLES.issuperset(words)
