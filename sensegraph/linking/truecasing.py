"""Truecasing: gives a text the capital letters that an article would have, where its own say nothing.

That is so in a headline, which has them everywhere, and in a message whose writer leaves them out. The
graph's counts say how each phrase is usually written. Every character keeps its offset.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from sensegraph.graph.alias_table import AliasTable, Origin, Spelling
from sensegraph.linking import link_counts, names
from sensegraph.linking.letter_case import Styles, WordCases
from sensegraph.linking.link_counts import Counts
from sensegraph.linking.ngrams import find_ngrams
from sensegraph.linking.tokens import NGram, Tokens
from sensegraph.linking.word_lists import FUNCTION_WORDS
from sensegraph.text import tokenizer
from sensegraph.text.casing import CAPITALISED, CAPITALS, LOWER, capitalised, case
from sensegraph.text.phrase_matcher import longest_matches

MIN_COVERAGE = 0.7
"""If the graph knows at least this share of a text's words, an unknown word beside a name is part of it."""


def truecase(alias_table: AliasTable, texts: Sequence[str]) -> list[Tokens]:
    """Returns the tokens of each text, in the letter case that an article would give them."""
    tokenized = [Tokens(text, alias_table.language) for text in texts]
    words = WordCases(alias_table, tokenized)
    styles = [Styles(text, words) for text in tokenized]
    starts = [sorted(each.doubtful) for each in styles]
    counted = find_ngrams(tokenized, partial(link_counts.look_up, alias_table), starts)
    named = names.in_any_case(alias_table, tokenized, starts)
    return [_Truecaser(*each, words).result() for each in zip(tokenized, styles, counted, named, strict=True)]


@dataclass
class _Truecaser:
    """Rewrites one text. `counted` and `named` hold the anchors and the names among its doubtful n-grams."""

    text: Tokens
    styles: Styles
    counted: Mapping[NGram, Counts]
    named: Mapping[NGram, list[Spelling]]
    words: WordCases
    forms: dict[int, str] = field(default_factory=dict)
    """The new form of each token that has been decided."""

    def result(self) -> Tokens:
        """Decides the known phrases, longest first, and then each remaining word."""
        text, changeable = self.text, self.styles.doubtful | self.styles.lapses
        ngrams = sorted((first, last + 1) for first, last in {*self.counted, *self.named} if first < last)
        for first, end in longest_matches(each for each in ngrams if self._is_name(each[0], each[1] - 1)):
            self._write_name(first, end - 1)
        in_names = {text.lower[at]: form for at, form in self.forms.items() if case(form) != LOWER}
        for at in changeable - self.forms.keys():
            word = text.lower[at]
            is_short_form = word in in_names and not self.words.is_ordinary(word, names.FREQUENT_WORD)
            self.forms[at] = in_names[word] if is_short_form else self._word(at)
        self._extend_names()
        return text.rewritten({at: form for at, form in self.forms.items() if at in changeable})

    def _is_name(self, first: int, last: int) -> bool:
        """Returns whether an n-gram of several tokens is likelier to be a name than ordinary words."""
        words = [word for word in self.text.lower[first : last + 1] if tokenizer.is_word(word)]
        if all(word in FUNCTION_WORDS and len(word) > 1 for word in words):
            return False
        if counts := self.counted.get((first, last)):
            return counts.capital_share() > self.styles.threshold(first) and (
                words[0] not in FUNCTION_WORDS or sum(counts.linked) > sum(counts.found) / 4
            )
        # Films and songs have titles such as "Last Night", so some word must be unusual.
        return (
            not all(map(self.words.is_ordinary, words))
            and FUNCTION_WORDS.isdisjoint((words[0], words[-1]))
            and any(each.text[1:] != each.text[1:].lower() for each in self.named[first, last])
        )

    def _write_name(self, first: int, last: int) -> None:
        text, places = self.text, range(first, last + 1)
        spelt = (Tokens(each.text).written for each in self.named.get((first, last), ()))
        if fitting := [tokens for tokens in spelt if len(tokens) == len(places)]:
            self.forms.update(zip(places, fitting[0], strict=True))
            return
        for at in places:
            word = text.lower[at]
            is_initial = len(word) == 1 and text.written[at + 1 : at + 2] == ["."]
            is_small = at > first and not is_initial and self.words.is_ordinary(word)
            self.forms[at] = word if is_small else self._as_name(at)

    def _word(self, at: int) -> str:
        """Returns the form of a word that is in no longer name."""
        text, word = self.text, self.text.lower[at]
        counts, spellings = self.words.counts.get(word), self.named.get((at, at), ())
        if text.cases[at] == CAPITALS and at not in self.styles.headline and self._may_be_acronym(at):
            return text.written[at]
        if word in FUNCTION_WORDS or len(word) == 1:
            is_acronym = (
                text.cases[at] == CAPITALS and counts and counts.found[CAPITALS] > counts.found[LOWER]
            )
            return text.written[at] if is_acronym or len(word) == 1 else word
        if counts:
            is_name = counts.capital_share() > self.styles.threshold(at)
        elif self.words.has_corpus or text.cases[at] != LOWER:
            is_name = bool(spellings) and not self.words.is_ordinary(word)
        else:  # Without a corpus, no word is known to be ordinary, and nearly every word is a title.
            is_name = any(each.origin < Origin.WIKIPEDIA for each in spellings)
        return self._as_name(at) if is_name else word

    def _may_be_acronym(self, at: int) -> bool:
        """Returns False for a word in capitals that the graph knows only in another letter case."""
        word, spellings = self.text.lower[at], self.named.get((at, at), ())
        if len(word) <= 4 and any(each.text.isupper() for each in spellings):
            return True
        if counts := self.words.counts.get(word):
            return counts.found[CAPITALS] > sum(counts.found) / 10
        return not (spellings or self.words.is_ordinary(word))

    def _as_name(self, at: int) -> str:
        """Returns the form of a word that is taken for a name, or for a part of one."""
        word, counts = self.text.lower[at], self.words.counts.get(self.text.lower[at])
        if counts and counts.found[CAPITALS] > counts.found[CAPITALISED]:
            return word.upper()
        spelt = [each.text for each in self.named.get((at, at), ()) if not (counts and each.text.isupper())]
        return spelt[0] if spelt else capitalised(word, self.text.language)

    def _extend_names(self) -> None:
        """Capitalises the unknown words beside a name, since "phil" in "phil oakey" is only a part of one."""
        text, places = self.text, self.styles.doubtful
        unknown = {at for at in places if not self.words.is_known(text.lower[at]) and len(text.lower[at]) > 3}
        if len(unknown) <= (1 - MIN_COVERAGE) * len(places):
            capitals = {at for at, form in self.forms.items() if case(form) == CAPITALISED}
            for at in unknown - capitals:
                if any(other in capitals and text.gap(max(at, other)) == " " for other in (at - 1, at + 1)):
                    self.forms[at] = capitalised(text.lower[at], text.language)
