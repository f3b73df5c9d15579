"""Writes searches of the full-text indexes in Lucene's syntax.

Only runs of letters and digits, in lower case, reach Lucene. So nothing that was typed is taken for syntax.
"""

from sensegraph.text import tokenizer

SEARCHED_WORDS = 8


def searches(name: str) -> list[str]:
    """Returns searches for a name as it is typed, with a slip in any word, and with its words cut short."""
    words = tokenizer.words(name.replace("_", " "))[:SEARCHED_WORDS]
    slips = [f"({word} OR {word}~{1 if len(word) < 6 else 2})" if len(word) > 2 else word for word in words]
    starts = [f"{word}*" if len(word) > 2 else word for word in words]
    found = " ".join(words), " AND ".join(slips), " ".join(slips), " AND ".join(starts)
    return list(filter(None, dict.fromkeys(found)))
