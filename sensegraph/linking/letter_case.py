"""Judges, sentence by sentence, how far a text's letter case tells its names from its other words."""

from collections.abc import Sequence
from itertools import pairwise

from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking import link_counts
from sensegraph.linking.tokens import Tokens
from sensegraph.linking.word_lists import FUNCTION_WORDS
from sensegraph.text.casing import CAPITALS, LOWER

SURE_NAME = 0.95
"""A word that has a capital in this share of its uses shows whether a writer gives names their capitals."""
USUAL_RATE, CASELESS_RATE = 0.03, 0.3
"""The share of names that a careful writer leaves in lower case, and the share from which lower case is taken
to say nothing.
"""
ACRONYM_LETTERS = 3
"""Outside a headline, a word in capitals with no more letters than this is taken for an acronym."""
ORDINARY_WORD = 8
"""A word that was never an anchor is an ordinary word if the articles use it this many times."""


class WordCases:
    """What the graph knows of the words of some texts. Its methods take a word in lower case."""

    def __init__(self, alias_table: AliasTable, texts: Sequence[Tokens]) -> None:
        words = {word for text in texts for word in text.lower if word != word.upper()}
        self.counts = {word: each for word, each in link_counts.look_up(alias_table, words).items() if each}
        """The counts of the words that are anchors."""
        self.occurrences = alias_table.word_counts(words - self.counts.keys())
        """How often the articles use each of the other words."""
        self.has_corpus = alias_table.contents.has_anchors
        self.shares = {word: each.capital_share() for word, each in self.counts.items()}
        """The share of each anchor's uses that have a capital."""

    def is_known(self, word: str) -> bool:
        return word in self.counts or word in self.occurrences or word in FUNCTION_WORDS

    def is_ordinary(self, word: str, least: int = ORDINARY_WORD) -> bool:
        """Returns whether the word is usually written in lower case. A number counts as ordinary.

        A word that was never an anchor has no counts by letter case, and is ordinary if used `least` times.
        """
        if word in FUNCTION_WORDS or word == word.upper():
            return True
        if word in self.shares:
            return self.shares[word] <= 0.5
        return self.occurrences.get(word, 0) >= least


class Styles:
    """Says which tokens of a text may be in another letter case than an article would give them."""

    def __init__(self, text: Tokens, words: WordCases) -> None:
        self._text, self._words = text, words
        self.headline: set[int] = set()
        """The words of the sentences that are in capitals or in title case."""
        self.doubtful: set[int] = set()
        """Those words, the other long words in capitals, and the words in lower case where names are too."""
        self.lapses: set[int] = set()
        """The words in lower case that are nearly always names, in the sentences of a careful writer."""
        self._rates: dict[int, float] = {}

        cased = [at for at, word in enumerate(text.lower) if word != word.upper()]
        starts = [0, *(n for n, (at, after) in enumerate(pairwise(cased), 1) if text.has_stop(at, after))]
        sentences = [cased[start:end] for start, end in pairwise([*starts, len(cased)])]
        running = []
        for sentence in sentences:
            if self._is_headline(sentence):
                self.headline.update(sentence)
            else:
                running.append(sentence)
        shouted = (at for at in cased if text.cases[at] == CAPITALS and len(text.lower[at]) > ACRONYM_LETTERS)
        self.doubtful = self.headline.union(shouted)
        self._find_lapses(running)

    def threshold(self, at: int) -> float:
        """Returns the share of uses with a capital above which a phrase at this token is taken for a name.

        If a share p of a word's uses are names, and the writer leaves a share r of names in lower case, then
        the word in lower case is likelier a name than not when p × r > 1 − p.
        """
        return 1 / (1 + self._rates.get(at, 1))

    def _is_headline(self, sentence: list[int]) -> bool:
        """Returns whether the sentence is in capitals, or has ordinary words that begin with one."""
        text = self._text
        content = [at for at in sentence if text.lower[at] not in FUNCTION_WORDS and len(text.lower[at]) > 1]
        if len(sentence) < 2 or not content or any(text.written[at].islower() for at in content):
            return False
        if all(text.written[at].isupper() for at in sentence):
            return True
        ordinary = sum(
            self._words.is_ordinary(text.lower[at]) for at in sentence[1:] if text.cases[at] != LOWER
        )
        # Without a corpus, no word is known to be ordinary.
        return len(content) >= 3 and (ordinary >= len(content) / 3 or not self._words.has_corpus)

    def _find_lapses(self, sentences: list[list[int]]) -> None:
        """Estimates each sentence's share of names in lower case, smoothed by that of the whole text."""
        text = self._text
        evidence = [
            [each for at in sentence if (each := self._is_lapse(at)) is not None] for sentence in sentences
        ]
        has_capitals = any(text.cases[at] != LOWER for sentence in sentences for at in sentence)
        overall = (sum(map(sum, evidence)) + USUAL_RATE) / (sum(map(len, evidence)) + 1)
        for sentence, own in zip(sentences, evidence, strict=True):
            rate = (sum(own) + 2 * overall) / (len(own) + 2) if has_capitals else 1
            small = [at for at in sentence if text.written[at].islower()]
            if rate >= CASELESS_RATE:
                self.doubtful.update(small)
            else:
                small = [at for at in small if self._words.shares.get(text.lower[at], 0) > 1 / (1 + rate)]
                self.lapses.update(small)
            self._rates.update(dict.fromkeys(small, rate))

    def _is_lapse(self, at: int) -> bool | None:
        """Returns whether a word that should have a capital lacks it, or None if the word shows nothing.

        A capital at the start of a sentence shows nothing, since phones put it there.
        """
        text = self._text
        word, is_small = text.lower[at], text.written[at].islower()
        if text.is_in_address(at):
            return None
        if text.opens_sentence(at) and not is_small:
            return None
        if self._words.shares.get(word, 0) >= SURE_NAME and word not in FUNCTION_WORDS:
            return is_small
        return True if is_small and (at == 0 or word == "i") else None
