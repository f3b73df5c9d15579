"""The entities that each mention could mean."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sensegraph.core import keys
from sensegraph.core.records import Document
from sensegraph.graph.alias_table import AliasTable, Profile, Uses
from sensegraph.results import Entity
from sensegraph.text import tokenizer
from sensegraph.text.casing import LOWER, case_of, spellings

MENTIONS_IN_A_PASSAGE = 200
"""Mentions are weighed against each other within a passage, so that time grows only with a text's length."""
PART_WORDS, LENDERS, LENT = 3, 2, 3
"""Words in a part of a longer mention; the longer mentions that it borrows from; candidates from each."""
_UNUSED = Uses(0, {})
Taught = Mapping[str, Sequence[str]]
"""The keys of the entities that users' labels gave each phrase."""


@dataclass
class Candidate:
    profile: Profile
    uses: int = 0
    """Anchors that lead from the phrase to it."""
    named: bool = False
    """The phrase is its title, a redirect or its name."""
    other_number: float = 0
    """Its share of the phrase in the singular, or in the plural."""
    borrowed: float = 0
    """Its share of a longer mention in the document."""


class Mention(NamedTuple):
    start: int
    end: int
    phrase: str
    anchors: int
    candidates: list[Candidate]


class Passage(NamedTuple):
    """Mentions in order, and the part of a text that lies around them."""

    text: str
    start: int
    end: int
    mentions: list[Mention]


@dataclass(frozen=True)
class LeaveOneOut:
    """What an article in the graph has added to the counts. Without it, the article looks like a new text."""

    node: int = -1
    outlinks: frozenset[str] = frozenset()
    uses: Mapping[str, Counter[str]] = field(default_factory=dict)
    anchors: Counter[str] = field(default_factory=Counter)

    def uses_without(self, phrase: str, uses: Uses) -> Uses:
        if (own := self.uses.get(phrase)) is None:
            return uses
        return Uses(uses.total - own.total(), Counter(uses.by_entity) - own)

    def profile_without(self, profile: Profile) -> Profile | None:
        """None for an entity that only this article tells of."""
        if profile.node == self.node >= 0:
            profile = profile._replace(
                has_article=False,
                anchors=profile.anchors - self.anchors[profile.entity.id],
                links_to=profile.links_to[:0],
                embedding=None,
            )
        elif profile.entity.id in self.outlinks:
            profile = profile._replace(
                inlinks=profile.inlinks - 1,
                anchors=profile.anchors - self.anchors[profile.entity.id],
                linked_from=profile.linked_from[profile.linked_from != self.node],
            )
        else:
            return profile
        return (
            profile if profile.has_article or profile.inlinks or profile.facts or profile.redirects else None
        )


class CandidateGenerator:
    """Asks the graph once for a batch of documents."""

    def __init__(self, dictionary: AliasTable, documents: Sequence[Document], taught: Taught) -> None:
        written = {each.text[start:end] for each in documents for start, end in each.spans or ()}
        written |= set(map(_other_number, written))
        self._phrases = {each: tokenizer.mention(each) for each in written}
        self._spellings = {each: spellings(each) for each in written}
        spelt = {spelling for each in self._spellings.values() for spelling in each}
        self._taught = taught
        self._uses = dictionary.uses(self._phrases.values())
        self._named, self._qualified = dictionary.named(spelt), dictionary.qualified(spelt)
        given = {key for each in documents for listed in each.candidates or () for key in listed}
        given.update(key for phrase in self._phrases.values() for key in taught.get(phrase, ()))
        self._ids = dictionary.ids(given)
        ids = set(self._ids.values())
        if any(each.candidates is None for each in documents):
            ids.update(*(uses.by_entity for uses in self._uses.values()))
            ids.update(*self._named.values(), *self._qualified.values())
        self._profiles = dictionary.profiles(ids)

    def passages(
        self, document: Document, own: LeaveOneOut | None = None, taught: Taught | None = None
    ) -> list[Passage]:
        """The document's spans must be in order. `taught` is a part of the batch's, to use in its place."""
        taught = self._taught if taught is None else taught
        own, text, spans = own or LeaveOneOut(), document.text, document.spans or ()
        by_phrase = {
            written: self._candidates(written, own, taught)
            for written in {text[start:end] for start, end in spans}
        }
        mentions = []
        lenders = _lenders([text[start:end] for start, end in spans])
        for number, (start, end) in enumerate(spans):
            anchors, found = by_phrase[text[start:end]]
            if document.candidates is None:
                found = dict(found)
            else:
                given = (self._given(key) for key in document.candidates[number])
                found = {
                    each.entity.id: replace(found.get(each.entity.id) or Candidate(each), profile=each)
                    for each in given
                }
            for longer in lenders[number]:
                lent = by_phrase[text[slice(*spans[longer])]][1]
                if document.candidates is not None:
                    given = (self._given(key) for key in document.candidates[longer])
                    lent = {each.entity.id: lent.get(each.entity.id) or Candidate(each) for each in given}
                for id, share in _shares(lent)[:LENT]:
                    if id in found or document.candidates is None:
                        kept = found.get(id) or Candidate(lent[id].profile)
                        found[id] = replace(kept, borrowed=max(share, kept.borrowed))
            listed = [found[id] for id in sorted(found)]
            mentions.append(Mention(start, end, self._phrases[text[start:end]], anchors, listed))
        return _passages(text, mentions)

    def _candidates(self, written: str, own: LeaveOneOut, taught: Taught) -> tuple[int, dict[str, Candidate]]:
        anchors, found = self._direct(written, own)
        for id, share in _shares(lent := self._direct(_other_number(written), own)[1])[:LENT]:
            found.setdefault(id, Candidate(lent[id].profile)).other_number = share
        others = [id for spelling in self._spellings[written] for id in self._qualified.get(spelling, ())]
        others += filter(None, map(self._ids.get, taught.get(self._phrases[written], ())))
        for id in others:
            if id not in found and (profile := self._profile(id, own)):
                found[id] = Candidate(profile)
        return anchors, found

    def _direct(self, written: str, own: LeaveOneOut) -> tuple[int, dict[str, Candidate]]:
        phrase = self._phrases[written]
        uses = own.uses_without(phrase, self._uses.get(phrase, _UNUSED))
        named = {id for spelling in self._spellings[written] for id in self._named.get(spelling, ())}
        return uses.total, {
            id: Candidate(profile, uses.by_entity.get(id, 0), id in named)
            for id in {*uses.by_entity, *named}
            if (profile := self._profile(id, own))
        }

    def _profile(self, id: str, own: LeaveOneOut) -> Profile | None:
        return own.profile_without(self._profiles[id]) if id in self._profiles else None

    def _given(self, key: str) -> Profile:
        if profile := self._profiles.get(self._ids.get(key, "")):
            return profile
        return Profile(Entity(key, keys.title_in(key), None, keys.title_in(key) or key))


def _other_number(written: str) -> str:
    """Nothing for a short word: "his" is no plural of "hi"."""
    if len(written.strip()) <= 3:
        return ""
    return written[:-1] if written.endswith("s") else written + "s"


def _shares(candidates: Mapping[str, Candidate]) -> list[tuple[str, float]]:
    """The likeliest first."""
    weights = {id: each.uses + each.named + 0.1 for id, each in candidates.items()}
    total = sum(weights[id] for id in sorted(weights))
    return sorted(
        ((id, weight / total) for id, weight in weights.items()), key=lambda each: (-each[1], each[0])
    )


def parts(written: str) -> set[str]:
    """What a longer mention may be shortened to: its first or last words, or its initials."""
    words = written.split()
    lengths = range(1, min(len(words), PART_WORDS + 1))
    found = {" ".join(part) for length in lengths for part in (words[:length], words[-length:])}
    if len(words) > 1:
        found.add("".join(word[0] for word in words))
        found.add("".join(word[0] for word in words if case_of(word) != LOWER))
    return {tokenizer.mention(part) for part in found if len(part) > 1}


def _lenders(written: list[str]) -> list[list[int]]:
    """For each mention, the nearest longer ones that it could be short for. Earlier ones come first."""
    longer = defaultdict(list)
    for number, phrase in enumerate(written):
        for part in parts(phrase):
            longer[part].append(number)
    found = []
    for number, phrase in enumerate(written):
        numbers = longer.get(tokenizer.mention(phrase), [])
        at = bisect_left(numbers, number)
        found.append([*reversed(numbers[max(at - LENDERS, 0) : at]), *numbers[at : at + LENDERS]][:LENDERS])
    return found


def _passages(text: str, mentions: list[Mention]) -> list[Passage]:
    count = -(-len(mentions) // MENTIONS_IN_A_PASSAGE)
    groups = [
        mentions[at * len(mentions) // count : (at + 1) * len(mentions) // count] for at in range(count)
    ]
    cuts = [0, *(group[0].start for group in groups[1:]), len(text)]
    return [Passage(text, cuts[at], cuts[at + 1], group) for at, group in enumerate(groups)]
