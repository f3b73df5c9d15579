"""Turns a pattern into features that pair a word with its position. Words next to the blank say the most."""

from sensegraph.text import patterns

STEM_LENGTH = 5
QUESTION_WORDS = frozenset(["which", "what", "who", "whom", "whose", "where", "when", "name"])


def stem(word: str) -> str:
    """Returns a word's first letters, which is enough for "directed" to match "director"."""
    return word[:STEM_LENGTH]


def marked(pattern: str, asks_subject: bool) -> list[str]:
    """Returns the pattern's tokens, with ? for the blank and @ for the known entity."""
    marks = dict(zip((patterns.SUBJECT, patterns.OBJECT), "?@" if asks_subject else "@?", strict=True))
    return [marks.get(token, token) for token in patterns.tokens(pattern)]


def features(pattern: str, asks_subject: bool) -> list[str]:
    """Returns the names of the pattern's features, sorted. Every pattern has the feature "*"."""
    words = ["^", "^", *map(stem, marked(pattern, asks_subject)), "$", "$"]
    known = words.index("@")
    found = ["*", f"before known:{words[known - 1]}", f"after known:{words[known + 1]}"]
    if patterns.is_question(pattern):
        found += ["question", *(f"word:{word}" for word in words[2:-2])]
        if asking := next((at for at, word in enumerate(words) if word in QUESTION_WORDS), None):
            found += [f"asks:{words[asking]}", f"asks for:{words[asking + 1]}"]
            found += [f"asks about:{word}" for word in words[asking + 1 : asking + 4]]
    else:
        blank = words.index("?")
        first, last = sorted((blank, known))
        between = words[first + 1 : last]
        found += [f"subject:{asks_subject}", *(f"word:{word}" for word in between)]
        found += [f"between {blank < known}:{word}" for word in between]
        found += [f"outside:{word}" for word in words[2:first] + words[last + 1 : -2]]
        for reach in (1, 2):
            found += [
                f"before:{words[blank - reach : blank]}",
                f"after:{words[blank + 1 : blank + 1 + reach]}",
            ]
    return sorted(set(found))
