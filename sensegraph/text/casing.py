"""The letter case of tokens and phrases. A token is a word or a punctuation mark."""

import re

from sensegraph.text import tokenizer

MAX_PHRASE_TOKENS = 12
"""The linker does not look for phrases of more tokens than this."""
LOWER, CAPITALISED, CAPITALS = CASES = range(3)
TOKEN = re.compile(rf"{tokenizer.WORD_PATTERN}|\S")
OPENERS = frozenset(
    "a after an as at before by during for from he her his how i in it its name of on she that the their "
    "they this to we what when where which who whom whose why with you".split()
)
"""Function words that often open a sentence. Their capital letter is not taken as the sign of a name,
although films and songs have such names.
"""


def case(token: str) -> int:
    """Returns `LOWER` for "word", `CAPITALISED` for "Word" or "W", and `CAPITALS` for "WORD"."""
    if token == token.lower():
        return LOWER
    return CAPITALS if len(token) > 1 and token.isupper() else CAPITALISED


def case_of(phrase: str) -> int:
    """Returns the letter case of a phrase, which is that of its first token."""
    first = TOKEN.search(phrase)
    return case(first[0]) if first else LOWER


def spellings(written: str) -> list[str]:
    """Returns the capitalisations under which to look a phrase up as a title or a name.

    Several are needed because the graph's indexes of titles and names are case-sensitive.
    """
    plain = " ".join(written.split())
    return list(dict.fromkeys([plain, plain[:1].upper() + plain[1:], plain.capitalize(), plain.title()]))
