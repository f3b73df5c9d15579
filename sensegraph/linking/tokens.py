"""A tokenised text, with tests of what its capital letters mean."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cache, cached_property

from sensegraph.linking.word_lists import FUNCTION_WORDS
from sensegraph.text import tokenizer, typography
from sensegraph.text.casing import CAPITALS, LOWER, MAX_PHRASE_TOKENS, TOKEN, case

NGram = tuple[int, int]
"""The first and the last of some consecutive tokens."""
_STOP = re.compile(r"[.!?]\s")
_WORD = re.compile(r"\w")
_LINE_BREAK = re.compile("[\n\u2028\u2029]")


class Tokens:
    """The words and punctuation marks of a text.

    `written`, `lower` and `gap` have plain typography. `spans` and `phrase` refer to the given text.
    """

    def __init__(self, text: str, language: str = "") -> None:
        self.text, self.language = text, language
        self.spans = tokenizer.spans(text, TOKEN)
        self.written = [text[start:end] for start, end in self.spans]
        if not text.isascii():
            self.written = [
                each if each.isascii() else typography.plain(each) or each for each in self.written
            ]
        self.cases = list(map(case, self.written))
        self.lower = list(map(cache(lambda token: tokenizer.lower(token, language)), self.written))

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

    @cached_property
    def max_phrase_lengths(self) -> list[int]:
        """For each token, the most tokens in a phrase that starts there, or 0 if none may.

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

    def has_stop(self, at: int, later: int) -> bool:
        """Returns whether a line or a sentence ends between two tokens. An initial's dot ends none."""
        between = self.text[self.spans[at][1] : self.spans[later][0]]
        if between == " ":
            return False
        return bool(_LINE_BREAK.search(between) or (len(self.written[at]) > 1 and _STOP.search(between)))

    def is_in_address(self, at: int) -> bool:
        """Returns whether the word is part of an address or a file's name, such as "apple.com"."""
        return any(
            not (self.gap(mark) or self.gap(mark + 1)) and self.written[mark] in "./@"
            for mark in (at - 1, at + 1)
        )

    def is_function_word(self, first: int, last: int) -> bool:
        """Returns whether the n-gram has only words such as "The" and "It", and no acronym such as "US"."""
        return self.cases[first] != CAPITALS and FUNCTION_WORDS.issuperset(self.lower[first : last + 1])

    def has_capital(self, first: int, last: int) -> bool:
        return self.cases[first] != LOWER or self.cases[last] != LOWER

    def rewritten(self, forms: Mapping[int, str]) -> "Tokens":
        """Returns the text with these tokens in another letter case, wherever that moves no offset."""
        parts: list[str] = []
        done = 0
        for at, form in sorted(forms.items()):
            start, end = self.spans[at]
            if form != self.written[at] and len(form) == end - start == len(self.written[at]):
                parts += self.text[done:start], form
                done = end
        return Tokens("".join([*parts, self.text[done:]]), self.language) if parts else self
