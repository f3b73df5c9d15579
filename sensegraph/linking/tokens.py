"""A tokenised text, with tests of what its capital letters mean."""

import re
from bisect import bisect_right

from sensegraph.text import tokenizer, typography
from sensegraph.text.casing import CAPITALS, LOWER, MAX_PHRASE_TOKENS, OPENERS, TOKEN, case

_WORD = re.compile(r"\w")
_LINE_BREAK = re.compile("[\n\u2028\u2029]")


class Tokens:
    """The words and punctuation marks of a text. An n-gram is given by its first and its last token.

    `written` and `gap` have plain typography. `spans` and `phrase` refer to the text as it was given.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = tokenizer.spans(text, TOKEN)
        self.written = [text[start:end] for start, end in self.spans]
        if not text.isascii():
            self.written = [
                each if each.isascii() else typography.plain(each) or each for each in self.written
            ]
        self.cases = list(map(case, self.written))

    def phrase(self, first: int, last: int) -> str:
        return self.text[self.spans[first][0] : self.spans[last][1]]

    def gap(self, before: int) -> str:
        """Returns the white space before this token. The two ends of the text count as line breaks."""
        if 0 < before < len(self.spans):
            gap = self.text[self.spans[before - 1][1] : self.spans[before][0]]
            return gap if gap.isascii() else typography.plain(gap)
        return "\n"

    def can_start(self, at: int) -> bool:
        """Returns whether a phrase may start at this token: a word, or a dot as in ".NET"."""
        return bool(
            _WORD.match(self.written[at])
            or (self.written[at] == "." and self.gap(at) and not self.gap(at + 1))
        )

    def max_phrase_lengths(self) -> list[int]:
        """Returns for each token the most tokens in a phrase that starts there, or 0 if none may.

        A phrase may be wrapped onto the next line, but it ends with its paragraph.
        """
        lengths, stop = [], len(self.spans)
        ends = [end for _, end in self.spans]
        # The tokens that have a line break before them are few, and only they can begin a paragraph.
        after_break = {bisect_right(ends, each.start()) for each in _LINE_BREAK.finditer(self.text)}
        for at in reversed(range(stop)):
            lengths.append(min(stop - at, MAX_PHRASE_TOKENS) if self.can_start(at) else 0)
            if at in after_break and self.gap(at).count("\n") >= 2:
                stop = at
        return lengths[::-1]

    def opens_sentence(self, at: int) -> bool:
        return "\n" in self.gap(at) or self.written[at - 1] in (".", "...", "!", "?", ":", '"')

    def is_headline(self, first: int, last: int) -> bool:
        """Returns whether the n-gram is in capitals as part of a headline, and not as an acronym."""
        if self.cases[first] != CAPITALS:
            return False
        beside = [
            at for at in (first - 1, last + 1) if 0 <= at < len(self.cases) and self.written[at].isalpha()
        ]
        return len(self.written[first]) > 5 or {self.cases[at] for at in beside} == {CAPITALS}

    def is_opener(self, first: int, last: int) -> bool:
        """Returns whether the n-gram has only function words, such as "The" and "It" but not "US" or "IT"."""
        plain = self.cases[first] != CAPITALS or self.is_headline(first, last)
        return plain and all(token.lower() in OPENERS for token in self.written[first : last + 1])

    def has_capital(self, first: int, last: int) -> bool:
        return self.cases[first] != LOWER or self.cases[last] != LOWER
