"""Finds the n-grams of texts that are an entity's title, name or id, even if they were never anchors."""

import re
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import TypeVar

from sensegraph.graph.alias_table import AliasTable, CachedLookup, Origin, Spelling
from sensegraph.linking.ngrams import find_ngrams
from sensegraph.linking.tokens import NGram, Tokens
from sensegraph.linking.word_lists import FUNCTION_WORDS, PARTICLES
from sensegraph.text import phrases, tokenizer, typography
from sensegraph.text.casing import CAPITALS, LOWER, spellings

T = TypeVar("T")
MAX_NAME_TOKENS = 8
"""The most tokens in a capitalised name that was never an anchor."""
FREQUENT_WORD = 50
"""A word that the articles use so often, and never link, is an ordinary word and not a name."""
_JOINS = PARTICLES | frozenset("of the and for in on a an to s - ' . & , :".split())
"""The tokens that may stand between the capitalised words of a name."""
_CODE = re.compile(r"(?=.*[^\W\d_])(?=.*(?:\d|\w[-_:/.]\w))\S{3,}")


def is_code(phrase: str) -> bool:
    """Returns whether a phrase looks like an id, such as "SKU-0002" or "acme_corp", and not like a word."""
    return _CODE.fullmatch(typography.plain(phrase)) is not None


def entities_called(
    alias_table: AliasTable, written: Collection[str], unqualified: Collection[str]
) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Returns for each phrase the ids of the entities that have it as a title, a redirect, a name or an id.

    For those phrases that are also in `unqualified`, the second result holds the entities whose title adds a
    qualifier to the phrase.
    """
    language, (has_own_ids, has_anchors, _) = alias_table.language, alias_table.contents
    spelt = {phrase: spellings(phrase, language) for phrase in written}
    if has_own_ids or not has_anchors:
        for phrase, found in _by_key(alias_table.spellings, language, written).items():
            spelt[phrase] += [each.text for each in found]

    def ids(look_up: CachedLookup[list[str]], wanted: Collection[str]) -> dict[str, set[str]]:
        found = look_up(each for phrase in wanted for each in spelt[phrase])
        return {phrase: {id for each in spelt[phrase] for id in found.get(each, ())} for phrase in wanted}

    named = ids(alias_table.named, written)
    if has_own_ids:
        for phrase, identified in _by_key(
            alias_table.identified, language, filter(is_code, unqualified)
        ).items():
            named[phrase].update(identified)
    return named, ids(alias_table.qualified, unqualified)


def in_any_case(
    alias_table: AliasTable, texts: Sequence[Tokens], starts: Sequence[Sequence[int]] | None = None
) -> list[dict[NGram, list[Spelling]]]:
    """Returns the n-grams that are a name but for their letter case, with the graph's spellings of each."""
    return find_ngrams(texts, partial(_by_key, alias_table.spellings, alias_table.language), starts)


def own_names(alias_table: AliasTable, texts: Sequence[Tokens]) -> list[set[NGram]]:
    """Returns the n-grams that are, in any letter case, the name or id of an entity that has no title.

    The user has loaded such an entity for its own sake, so its name needs no sign of being a name.
    """
    found: list[set[NGram]] = [set() for _ in texts]
    has_own_ids, has_anchors, _ = alias_table.contents
    if has_own_ids or not has_anchors:
        for text, named, own in zip(texts, in_any_case(alias_table, texts), found, strict=True):
            own.update(ngram for ngram, spelt in named.items() if _is_own(text, *ngram, spelt))
        found = _without_words(alias_table, texts, found)
    if has_own_ids:

        def codes(written: set[str]) -> Mapping[str, list[str]]:
            unspaced = {phrase for phrase in written if len(phrase.split()) == 1}
            return _by_key(alias_table.identified, alias_table.language, unspaced)

        starts = [[at for at in range(len(text.spans)) if _may_start_code(text, at)] for text in texts]
        for text, identified, own in zip(texts, find_ngrams(texts, codes, starts), found, strict=True):
            own.update(ngram for ngram in identified if is_code(text.phrase(*ngram)))
    return [
        {ngram for ngram in own if not is_part_of_code(text, *ngram)}
        for text, own in zip(texts, found, strict=True)
    ]


def capitalised_names(
    alias_table: AliasTable, texts: Sequence[Tokens], counted: Sequence[Container[NGram]]
) -> list[set[NGram]]:
    """Returns the capitalised n-grams that are a title, a redirect or a name, and are not in `counted`."""
    variants = cache(typography.variants)
    by_text = [
        {
            ngram: variants(" ".join(text.phrase(*ngram).split()))
            for ngram in _capitalised(text)
            if ngram not in skip
        }
        for text, skip in zip(texts, counted, strict=True)
    ]
    asked = {name for ngrams in by_text for names in ngrams.values() for name in names}
    named = alias_table.named(asked).keys() | alias_table.qualified(asked).keys()
    found = [{ngram for ngram, names in ngrams.items() if not named.isdisjoint(names)} for ngrams in by_text]
    return _without_words(alias_table, texts, found)


def _by_key(look_up: CachedLookup[T], language: str, written: Iterable[str]) -> Mapping[str, T]:
    keys = {phrase: phrases.key(phrase, language) for phrase in written}
    found = look_up(keys.values())
    return {phrase: found[key] for phrase, key in keys.items() if key in found}


def _is_own(text: Tokens, first: int, last: int, spelt: list[Spelling]) -> bool:
    """Returns whether to take the n-gram for a name. Freebase has a song or a film for most single words."""
    words = [word for word in text.written[first : last + 1] if tokenizer.is_word(word)]
    if all(word.lower() in FUNCTION_WORDS or word.isdigit() for word in words):
        # "The Who" and "IT" are names only as the graph writes them.
        is_marked = (len(words) > 1 or text.cases[first] == CAPITALS) and text.has_capital(first, last)
        spelt = [each for each in spelt if is_marked and each.text == text.phrase(first, last)]
    return any(each.origin <= (Origin.FREEBASE if len(words) > 1 else Origin.OWN) for each in spelt)


def _may_start_code(text: Tokens, at: int) -> bool:
    """Returns False for a word that has only letters and stands alone, which most words do."""
    return not text.written[at].isalpha() or not (text.gap(at + 1) or text.gap(at + 2))


def is_part_of_code(text: Tokens, first: int, last: int) -> bool:
    """Returns whether a hyphen or a dot joins the n-gram to more than a word, as in "SKU-0002-B"."""

    def is_joined(mark: int, other: int) -> bool:
        if text.gap(mark) or text.gap(mark + 1) or text.written[mark] not in "-.":
            return False
        token = text.written[other]
        return tokenizer.is_word(token) and not (token.isalpha() and len(token) > 1)

    return is_joined(first - 1, first - 2) or is_joined(last + 1, last + 2)


def _capitalised(text: Tokens) -> list[NGram]:
    """Returns the n-grams that begin and end as a name does, and have no ordinary word in between."""
    found = []
    for first in (at for at, case in enumerate(text.cases) if case != LOWER):
        for last in range(first, min(first + MAX_NAME_TOKENS, len(text.spans))):
            if text.cases[last] != LOWER or text.written[last][0] in "0123456789+#":
                found.append((first, last))
            elif text.written[last] not in _JOINS:
                break
    return found


def _without_words(
    alias_table: AliasTable, texts: Sequence[Tokens], found: Sequence[set[NGram]]
) -> list[set[NGram]]:
    """Leaves out the single words that are frequent in the articles, or are in them and open a sentence."""
    single = [
        {
            first: tokenizer.lower(text.written[first], alias_table.language)
            for first, last in ngrams
            if first == last
        }
        for text, ngrams in zip(texts, found, strict=True)
    ]
    words = alias_table.word_counts(word for each in single for word in each.values())
    return [
        ngrams
        - {
            (at, at)
            for at, word in its_words.items()
            if words.get(word, 0) >= (1 if text.opens_sentence(at) else FREQUENT_WORD)
        }
        for text, ngrams, its_words in zip(texts, found, single, strict=True)
    ]
