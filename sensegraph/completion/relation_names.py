"""Reads what a relation's id says about it, such as `/film/film/directed_by`, `made_in` or `reportsTo`."""

import re
from itertools import takewhile
from typing import NamedTuple

from sensegraph.text import english, thesaurus, tokenizer

_CAMEL_CASE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLURAL_NOUN = re.compile(r"(er|or|ent|ant|ion|ee|ie|[uk]age|ist|ian|s|u)s$")
_CLASSIFYING = frozenset(
    ["type", "class", "category", "kind", "instance of", "is a", "isa", "profession", "occupation"]
)


class RelationName(NamedTuple):
    """The words of a relation's id. Only a Freebase id has more than a property."""

    property: list[str]
    first_property: list[str]
    """If two properties are joined through a mediator, this is the first, and `property` is the second."""
    head_type: list[str]
    context: list[str]
    """The other words of the id, such as its domain."""

    @classmethod
    def of(cls, id: str) -> "RelationName":
        if not (id.startswith("/") and id.count("/") >= 3):
            return cls(_words(re.split("[/#:]", id.rstrip("/#:"))[-1]), [], [], [])
        first, *joined = ([_words(part) for part in each.split("/")] for each in id.split("./"))
        first = [[], [], *first]
        rest = [
            word for parts in (first[:-2], *(each[:-1] for each in joined)) for each in parts for word in each
        ]
        return cls(joined[-1][-1] if joined else first[-1], first[-1] if joined else [], first[-2], rest)

    def head_is_agent(self) -> float:
        """Says who does or is what the property names: 1 if it is the head, and −1 if it is the tail.

        The head "manages" and is "manager_of", whereas the tail is the "manager" and follows "managed_by".
        The result lies in between if the name could be a verb or a plural noun.
        """
        first, last = (self.property or [""])[0], (self.property or [""])[-1]
        if first in english.FORMS_OF_HAVE or last == "by":
            return -1
        if last in english.PREPOSITIONS:
            return -1 if any(map(english.is_participle, self.property)) else 1
        if english.is_participle(first) and len(self.property) == 1:
            return 1
        if first.endswith("s") and not _PLURAL_NOUN.search(first):
            return 0.7
        return -1

    def nouns(self) -> tuple[str, str]:
        """Returns the nouns for the kind of the head and of the tail. One that the id lacks is empty."""
        noun = _head_noun(self.property)
        if self.property[-1:] == ["of"]:
            return _head_noun(self.head_type) or noun, ""
        return _head_noun(self.head_type), "" if english.PREPOSITIONS & {*self.property[-1:]} else noun

    def answer_types(self) -> tuple[int | None, int | None]:
        """Returns which of `thesaurus.ANSWER_TYPES` the head and the tail are of, as far as the id tells."""
        head, tail = map(thesaurus.answer_type, self.nouns())
        by_preposition = {"by": thesaurus.AGENT, "in": thesaurus.PLACE, "at": thesaurus.PLACE}
        return head, by_preposition.get((self.property or [""])[-1], tail)

    def classifies(self) -> bool:
        """Says whether the tail names the head's kind, as that of "instance of" or "profession" does."""
        return " ".join(self.property).removeprefix("has ") in _CLASSIFYING


def _words(name: str) -> list[str]:
    # Freebase marks a name that may be plural with "_s", as in `spouse_s`.
    name = re.sub(r"(?<=\w\w)_s$", "", name)
    return tokenizer.words(_CAMEL_CASE.sub(" ", name).replace("_", " "))


def _head_noun(words: list[str]) -> str:
    """Returns the noun that a phrase is about: "place" in "place of birth", and "zone" in "time zone"."""
    phrase = takewhile(lambda word: word not in english.PREPOSITIONS, words)
    nouns = [
        word for word in phrase if word not in english.FUNCTION_WORDS and not english.is_participle(word)
    ]
    return nouns[-1] if nouns else ""
