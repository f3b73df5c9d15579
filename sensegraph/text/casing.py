"""The letter case of tokens and phrases. A token is a word or a punctuation mark."""

import re
from functools import lru_cache

from sensegraph.text import tokenizer, typography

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
_OTHER_FORMS = {"i": "İ", "σ": "ς", "ς": "σ", "ß": "ẞ", "'": "’‘", '"': "“”", "-": "–—"}


def case(token: str) -> int:
    """Returns `LOWER` for "word", `CAPITALISED` for "Word" or "W", and `CAPITALS` for "WORD"."""
    if token == token.lower():
        return LOWER
    return CAPITALS if len(token) > 1 and token.isupper() else CAPITALISED


def case_of(phrase: str) -> int:
    """Returns the letter case of a phrase, which is that of its first token."""
    first = TOKEN.search(typography.plain_letters(phrase))
    return case(first[0]) if first else LOWER


def spellings(written: str, language: str = "") -> list[str]:
    """Returns the capitalisations and typographies under which to look a phrase up as a title or a name.

    Several are needed because the graph's indexes of titles and names compare exactly.
    """
    found, is_turkish = [], bool(language) and tokenizer.has_dotless_i(language)
    for variant in typography.variants(written):
        phrase = " ".join(variant.split())
        found += [phrase, phrase[:1].upper() + phrase[1:], phrase.capitalize(), phrase.title()]
        if is_turkish:
            small = tokenizer.lower(phrase, language)
            found += [_turkish_capital(phrase), _turkish_capital(small)]
            found.append(" ".join(map(_turkish_capital, small.split())))
    return list(dict.fromkeys(found))


@lru_cache(1 << 12)
def letter_forms(letter: str) -> list[str]:
    """Returns the characters that a name may have where its key has this one: "aA" for "a"."""
    forms = {letter, letter.upper(), letter.title(), *_OTHER_FORMS.get(letter, "")}
    return sorted(form for form in forms if len(form) == 1)


def capitalised(word: str, language: str = "") -> str:
    """Returns a word that is in lower case with a capital as its first letter."""
    return _turkish_capital(word) if tokenizer.has_dotless_i(language) else word[:1].upper() + word[1:]


def _turkish_capital(phrase: str) -> str:
    return phrase[:1].replace("i", "İ").upper() + phrase[1:]
