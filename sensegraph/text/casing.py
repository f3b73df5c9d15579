"""Phrases are runs of pieces, and a piece is a word or a mark."""

import re

from sensegraph.text import tokenizer

MAX_PHRASE_TOKENS = 12
"""Pieces in a phrase that is looked for."""
LOWER, CAPITALISED, CAPITALS = CASES = range(3)
PIECE = re.compile(rf"{tokenizer.WORD_PATTERN}|\S")
OPENERS = frozenset(
    "a after an as at before by during for from he her his how i in it its name of on she that the their "
    "they this to we what when where which who whom whose why with you".split()
)
"""Capitals that a sentence's start explains, although films and songs have such names."""


def case(piece: str) -> int:
    """A phrase has the case of its first piece."""
    if piece == piece.lower():
        return LOWER
    return CAPITALS if len(piece) > 1 and piece.isupper() else CAPITALISED


def case_of(phrase: str) -> int:
    first = PIECE.search(phrase)
    return case(first[0]) if first else LOWER


def spellings(written: str) -> list[str]:
    """The titles and names that a phrase could be, whose indexes tell letter cases apart."""
    plain = " ".join(written.split())
    return list(dict.fromkeys([plain, plain[:1].upper() + plain[1:], plain.capitalize(), plain.title()]))
