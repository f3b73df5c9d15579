"""Reads what a question, or a sentence with a blank, asks for. Both forms give the same description."""

import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from sensegraph.embeddings.path_ranker.lexical_features import marked
from sensegraph.text import english, thesaurus
from sensegraph.text.english import FORMS_OF_BE, FORMS_OF_HAVE, FUNCTION_WORDS

KNOWN, BLANK = "@", "?"
"""The tokens that stand for the known entity and for the blank."""
FOCUS_WORDS = 5
_ASKS_FOR = {
    **dict.fromkeys(["who", "whom", "whose"], thesaurus.AGENT),
    "where": thesaurus.PLACE,
    "when": thesaurus.TIME,
}
_AMOUNTS = frozenset("many much old long tall high big large far deep wide heavy fast often".split())
_COURTESY = re.compile(
    r"^\W*(?:(?:hey|hi|hello|please)\W+)*"
    r"(?:(?:can|could|would|do) you |i(?: want|'d like| need) to )?"
    r"(?:please )?(?:know|i wonder|(?:tell|show|remind|give|find) me)\b",
    re.IGNORECASE,
)
_IMPLIED = {"from": "native", "about": "subject", "do": "profession"}
_ARTICLES = frozenset("a an the some one".split())
_KINDS = frozenset("kind kinds type types sort sorts".split())


class Word(NamedTuple):
    """A word of the text, with its role."""

    text: str
    terms: list[str]
    """Its stem, and the thesaurus's phrases that it is part of."""
    is_content: bool
    is_focus: bool
    """Whether it names the kind of the answer, as "country" does in "which country"."""
    is_apposition: bool
    """Whether it names the kind of the known entity, as "film" does in "the film Jaws"."""
    known_is_agent: bool
    """Whether the known entity does or is what the word says, as X does in "X manages" but not "X's manager".
    """


class Wording(NamedTuple):
    """The words of a text, without its known entity and its blank."""

    words: list[Word]
    answer_type: int | None
    """Which of `thesaurus.ANSWER_TYPES` a "who", "where", "when" or "how many" asks for."""

    @classmethod
    def of(cls, pattern: str, asks_subject: bool) -> "Wording":
        tokens = marked(_COURTESY.sub("", pattern), asks_subject)
        if not any(map(_is_content, tokens)):
            tokens += _implied(tokens)
        asking = None if BLANK in tokens else _question_word(tokens)
        focus = _focus_of_blank(tokens) if BLANK in tokens else _focus_of_question(tokens, asking)
        known = tokens.index(KNOWN)
        apposition = [at for at in _noun_phrase_before(tokens, known) if at not in focus]
        words = [
            Word(
                token, terms, _is_content(token), at in focus, at in apposition, _is_agent(tokens, known, at)
            )
            for at, (token, terms) in enumerate(zip(tokens, thesaurus.terms(tokens), strict=True))
            if token not in (KNOWN, BLANK)
        ]
        # "What year" asks for a time, as "when" does.
        noun = thesaurus.answer_type(tokens[focus[-1]]) if focus else None
        if noun == thesaurus.TIME and len(focus) == 1:
            return cls(words, noun)
        return cls(words, None if asking is None else _answer_type(*[*tokens, ""][asking : asking + 2]))


def _implied(tokens: list[str]) -> list[str]:
    """Returns the word that a text of function words alone implies, as "Where is X?" implies "located"."""
    last = next((token for token in reversed(tokens) if token not in (KNOWN, BLANK)), "")
    if last in _IMPLIED:
        return [_IMPLIED[last]]
    return ["located"] if "where" in tokens or tokens[-2:] == ["in", BLANK] else []


def _answer_type(question_word: str, following: str) -> int | None:
    if question_word == "how":
        return thesaurus.AMOUNT if following in _AMOUNTS else None
    return _ASKS_FOR.get(question_word)


def _is_content(token: str) -> bool:
    return token not in FUNCTION_WORDS and token not in (KNOWN, BLANK)


def _question_word(tokens: list[str]) -> int | None:
    """Returns the place of the word that asks. A "who" or "which" after a noun opens a clause instead."""
    places = [at for at, token in enumerate(tokens) if token in english.QUESTION_WORDS]
    opening = [at for at in places if at == 0 or tokens[at - 1] in english.PREPOSITIONS]
    nouns = [at for at in places if tokens[at] in ("which", "what") and _noun_phrase(tokens, at + 1)]
    return next(iter(opening[:1] if opening[:1] == [0] else nouns or opening or places), None)


def _noun_phrase(tokens: list[str], start: int) -> list[int]:
    """Returns the places of the nouns from `start` on, after any article and any "kind of"."""
    places = list(dropwhile(lambda at: tokens[at] in _ARTICLES, range(start, len(tokens))))
    if len(places) > 2 and tokens[places[0]] in _KINDS | {"name"} and tokens[places[1]] == "of":
        return [*places[: tokens[places[0]] != "name"], *_noun_phrase(tokens, places[2])]
    nouns = takewhile(lambda at: _is_noun(tokens, at), places)
    return [at for at in nouns if _is_content(tokens[at])][:FOCUS_WORDS]


def _is_noun(tokens: list[str], at: int) -> bool:
    """Says whether a token can be part of a noun phrase, as all of "only former X president" can."""
    if tokens[at] == KNOWN:
        # In "which X state" the known entity is inside the phrase. In "which band plays X" it is not.
        following = tokens[at + 1 : at + 2]
        return (
            bool(following)
            and _is_content(following[0])
            and not english.is_participle(following[0])
            and tokens[at - 1] not in english.FUNCTION_WORDS - _ARTICLES - {"which", "what"}
        )
    is_modifier = tokens[at] in ("famous", "notable", "other", "well")
    return is_modifier or (_is_content(tokens[at]) and not english.is_participle(tokens[at]))


def _noun_phrase_before(tokens: list[str], end: int) -> list[int]:
    """Returns the places of the nouns between "the" and this place, if only nouns stand there."""
    starts = (at for at in range(max(end - FOCUS_WORDS, 1), end) if tokens[at - 1] == "the")
    return next((nouns for at in starts if (nouns := _noun_phrase(tokens[:end], at))[-1:] == [end - 1]), [])


def _described(tokens: list[str], start: int) -> list[int]:
    """Returns the nouns of the phrase that begins at `start`, such as "X's capital" or "the capital of X"."""
    return _noun_phrase(tokens, start + 2 * (tokens[start : start + 2] == [KNOWN, "s"]))


def _focus_of_question(tokens: list[str], asking: int | None) -> list[int]:
    if asking is None:
        return _described(
            tokens, next((at for at, each in enumerate(tokens) if each not in FUNCTION_WORDS), 0)
        )
    after = tokens[asking + 1 : asking + 2]
    if after and after[0] in FORMS_OF_BE | {"s"}:
        return _described(tokens, asking + 2)
    if tokens[asking] not in ("which", "what"):
        return []
    nouns = _noun_phrase(tokens, asking + 1)
    if len(nouns) > 1 and tokens[nouns[0]] in _KINDS:
        # In "what kind of film is X", it is X that is the film.
        is_copula = FORMS_OF_BE.intersection(tokens[nouns[-1] + 1 :][:1]) and tokens[-1] == KNOWN
        return nouns[:1] if is_copula else nouns
    ends_with_verb = len(nouns) > 1 and _ARTICLES.union([KNOWN]).intersection(tokens[nouns[-1] + 1 :][:1])
    return nouns[:-1] if ends_with_verb else nouns


def _focus_of_blank(tokens: list[str]) -> list[int]:
    blank = tokens.index(BLANK)
    if blank and tokens[blank - 1] in FORMS_OF_BE:
        return _described(tokens, 0)
    if FORMS_OF_BE.intersection(tokens[blank + 1 : blank + 2]):
        return _described(tokens, blank + 2)
    # The blank may stand beside its noun, as in "the band ___", "the city of ___" and "the ___ award".
    nouns = _noun_phrase_before(tokens, blank - (blank > 0 and tokens[blank - 1] == "of"))
    if nouns and not FORMS_OF_BE.intersection(tokens[nouns[0] - 2 : nouns[0] - 1]):
        return nouns
    return _noun_phrase(tokens, blank + 1) if blank and tokens[blank - 1] in _ARTICLES else []


def _is_agent(tokens: list[str], known: int, at: int) -> bool:
    """Says whether the known entity does or is what the word at this place says."""
    is_participle = english.is_participle(tokens[at])
    if at < known:
        if "whose" in tokens[:at]:
            return True
        is_passive = is_participle and bool(FORMS_OF_BE.intersection(tokens[:at]))
        return tokens[known - 1] == "by" or (is_passive and tokens[known - 1] in english.PREPOSITIONS)
    between = tokens[known + 1 : at]
    if between[:1] == ["s"]:
        return False
    if is_participle:
        return not FORMS_OF_BE.intersection([*between, *tokens[max(known - 2, 0) : known]])
    return not FORMS_OF_HAVE.intersection(between)
