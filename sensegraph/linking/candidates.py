"""Candidate generation: lists the entities that each mention could mean."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from sensegraph.core import keys
from sensegraph.core.records import Document
from sensegraph.graph.alias_table import AliasTable, Profile, Uses
from sensegraph.linking import name_search, names
from sensegraph.linking.proper_names import is_dotted_acronym
from sensegraph.results import Entity
from sensegraph.text import phrases, typography
from sensegraph.text.casing import LOWER, case_of

MENTIONS_IN_A_PASSAGE = 200
"""Mentions are weighed against each other within a passage, so that time grows only with a text's length."""
SHORT_FORM_WORDS, MAX_ANTECEDENTS, MAX_BORROWED = 3, 2, 3
"""The most words in a short form of a mention, the most longer mentions that a short form borrows candidates
from, and the most candidates borrowed from each.
"""
LabelledAliases = Mapping[str, Sequence[str]]
"""For each phrase in users' labelled documents, the keys of the entities that it was labelled with."""


@dataclass
class Candidate:
    """An entity that a mention could mean, with the evidence that made it a candidate."""

    profile: Profile
    uses: int = 0
    """How many anchors with the mention's phrase lead to the entity."""
    named: bool = False
    """Whether the phrase is the entity's title, a redirect to it or its name."""
    other_number: float = 0
    """The entity's prior for the singular of a plural phrase, or for the plural of a singular one."""
    borrowed: float = 0
    """The entity's prior for a longer mention in the document, which this one may be short for."""
    searched: float = 0
    """If only a search of the names has found the entity, how alike its name and the phrase are."""


class Mention(NamedTuple):
    """A span of a text, with its normalised phrase, that phrase's anchor count and its candidates."""

    start: int
    end: int
    phrase: str
    anchors: int
    candidates: list[Candidate]


class Passage(NamedTuple):
    """Consecutive mentions that are linked together. `text` is the whole document.

    `start` and `end` bound the part of the text that lies around these mentions.
    """

    text: str
    start: int
    end: int
    mentions: list[Mention]
    language: str = ""


@dataclass(frozen=True)
class LeaveOneOut:
    """What one article has added to the graph's counts.

    Subtracting it makes the article look like a new text, so that its features do not give its labels away.
    """

    node: int = -1
    outlinks: frozenset[str] = frozenset()
    uses: Mapping[str, Counter[str]] = field(default_factory=dict)
    anchors: Counter[str] = field(default_factory=Counter)

    def uses_without(self, phrase: str, uses: Uses) -> Uses:
        """Returns the phrase's anchor counts without this article's anchors."""
        if (left_out := self.uses.get(phrase)) is None:
            return uses
        rest = {id: left for id, count in uses.by_entity.items() if (left := count - left_out.get(id, 0)) > 0}
        return Uses(max(uses.total - left_out.total(), 0), rest)

    def profile_without(self, profile: Profile) -> Profile | None:
        """Returns the profile without this article's part, or None if nothing else knows the entity."""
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
    """Reads what a batch of documents needs from the graph at once, and then lists their candidates."""

    def __init__(
        self,
        alias_table: AliasTable,
        documents: Sequence[Document],
        labelled_aliases: LabelledAliases,
        search: bool = False,
        loose: Collection[int] = (),
    ) -> None:
        """`search` adds the entities whose names contain a phrase. For the documents whose indexes are in
        `loose`, it also adds those whose names only resemble one. Most of both are wrong, so they are for a
        ranker that has learnt to judge them.
        """
        own = _written(documents)
        written = own | set(map(_other_number, own))
        self._language = language = alias_table.language
        self._labelled_aliases = labelled_aliases
        self._phrases = {each: phrases.key(each, language) for each in written}
        texts = {each: phrases.mention_texts(each, language) for each in written}
        stored = alias_table.uses(chain.from_iterable(texts.values()))
        self._uses = {
            each: Uses.summed([stored[text] for text in texts[each] if text in stored]) for each in written
        }
        self._named, self._qualified = names.entities_called(alias_table, written, own)
        free = _written(each for each in documents if each.candidates is None) if search else set()
        # One anchor may be that of the article that is being trained on.
        rare = {each for each in free if self._uses[each].total <= 1}
        self._containing = name_search.containing(alias_table, free, rare)
        self._similar = name_search.similar(alias_table, rare & _written(documents[at] for at in loose))
        for each, hits in self._containing.items():
            self._named[each].update(hit.id for hit in hits if name_search.is_unaccented(each, hit.name))
        given = {key for each in documents for listed in each.candidates or () for key in listed}
        given.update(key for phrase in self._phrases.values() for key in labelled_aliases.get(phrase, ()))
        self._ids = alias_table.ids(given)
        ids = set(self._ids.values())
        if any(each.candidates is None for each in documents):
            ids.update(
                hit.id for hits in (*self._containing.values(), *self._similar.values()) for hit in hits
            )
            ids.update(*(uses.by_entity for uses in self._uses.values()))
            ids.update(*self._named.values(), *self._qualified.values())
        self._profiles = alias_table.profiles(ids)

    def passages(
        self,
        document: Document,
        left_out: LeaveOneOut | None = None,
        labelled_aliases: LabelledAliases | None = None,
    ) -> list[Passage]:
        """Returns the document's mentions with their candidates, split into passages.

        The document's spans must be in order. If `labelled_aliases` is given, it is used in place of the
        batch's aliases, and must be a subset of them.
        """
        labelled_aliases = self._labelled_aliases if labelled_aliases is None else labelled_aliases
        left_out, text, spans = left_out or LeaveOneOut(), document.text, document.spans or ()
        by_phrase = {
            written: self._candidates(written, left_out, labelled_aliases)
            for written in {text[start:end] for start, end in spans}
        }
        mentions = []
        antecedents = find_antecedents([text[start:end] for start, end in spans], self._language)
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
            for longer in antecedents[number]:
                offered = by_phrase[text[slice(*spans[longer])]][1]
                if document.candidates is not None:
                    given = (self._given(key) for key in document.candidates[longer])
                    offered = {
                        each.entity.id: offered.get(each.entity.id) or Candidate(each) for each in given
                    }
                for id, share in _shares(offered)[:MAX_BORROWED]:
                    if id in found or document.candidates is None:
                        kept = found.get(id) or Candidate(offered[id].profile)
                        found[id] = replace(kept, borrowed=max(share, kept.borrowed))
            if document.candidates is None:
                self._add_searched(text[start:end], left_out, found)
            phrase, listed = self._phrases[text[start:end]], [found[id] for id in sorted(found)]
            mentions.append(Mention(start, end, phrase, anchors, listed))
        return _passages(text, mentions, self._language)

    def _candidates(
        self, written: str, left_out: LeaveOneOut, labelled_aliases: LabelledAliases
    ) -> tuple[int, dict[str, Candidate]]:
        """Returns the phrase's anchor count and its candidates by id, apart from the borrowed ones."""
        anchors, found = self._direct(written, left_out)
        for id, share in _shares(offered := self._direct(_other_number(written), left_out)[1])[:MAX_BORROWED]:
            found.setdefault(id, Candidate(offered[id].profile)).other_number = share
        others = list(self._qualified[written])
        others += filter(None, map(self._ids.get, labelled_aliases.get(self._phrases[written], ())))
        for id in others:
            if id not in found and (profile := self._profile(id, left_out)):
                found[id] = Candidate(profile)
        return anchors, found

    def _add_searched(self, written: str, left_out: LeaveOneOut, found: dict[str, Candidate]) -> None:
        """Adds what the searches have found. Similar names are only for a phrase that nothing is called."""
        is_known = any(each.uses or each.named for each in found.values())
        for id, name, _ in (
            *self._containing.get(written, ()),
            *(() if is_known else self._similar.get(written, ())),
        ):
            if id not in found and (profile := self._profile(id, left_out)):
                found[id] = Candidate(profile, searched=max(name_search.likeness(written, name), 0.01))

    def _direct(self, written: str, left_out: LeaveOneOut) -> tuple[int, dict[str, Candidate]]:
        """Returns the phrase's anchor count, and the entities that it links to or is a name of."""
        phrase = self._phrases[written]
        uses = left_out.uses_without(phrase, self._uses[written])
        named = self._named[written]
        return uses.total, {
            id: Candidate(profile, uses.by_entity.get(id, 0), id in named)
            for id in {*uses.by_entity, *named}
            if (profile := self._profile(id, left_out))
        }

    def _profile(self, id: str, left_out: LeaveOneOut) -> Profile | None:
        return left_out.profile_without(self._profiles[id]) if id in self._profiles else None

    def _given(self, key: str) -> Profile:
        """Returns the profile of a candidate that a document lists, or an empty one if it is unknown."""
        if profile := self._profiles.get(self._ids.get(key, "")):
            return profile
        return Profile(Entity(key, keys.title_in(key), None, keys.title_in(key) or key))


def _written(documents: Iterable[Document]) -> set[str]:
    return {each.text[start:end] for each in documents for start, end in each.spans or ()}


def _other_number(written: str) -> str:
    """Returns the phrase with a final s added or removed.

    A short word gives the empty string, because "his" is not the plural of "hi". An acronym such as
    "U.N." loses its dots instead.
    """
    written = typography.plain_letters(written)
    if is_dotted_acronym(written):
        return written.replace(".", "")
    if len(written.strip()) <= 3:
        return ""
    return written[:-1] if written.endswith("s") else written + "s"


def _shares(candidates: Mapping[str, Candidate]) -> list[tuple[str, float]]:
    """Returns each candidate's id and its smoothed prior, the likeliest first."""
    if not candidates:
        return []
    weights = {id: each.uses + each.named + 0.1 for id, each in candidates.items()}
    total = sum(weights[id] for id in sorted(weights))
    return sorted(
        ((id, weight / total) for id, weight in weights.items()), key=lambda each: (-each[1], each[0])
    )


@lru_cache(1 << 12)
def short_forms(written: str, language: str) -> frozenset[str]:
    """Returns what a mention may be shortened to: its first or last words, or its initials."""
    words = typography.plain(written).split()
    lengths = range(1, min(len(words), SHORT_FORM_WORDS + 1))
    found = {" ".join(part) for length in lengths for part in (words[:length], words[-length:])}
    if len(words) > 1:
        found.add("".join(word[0] for word in words))
        found.add("".join(word[0] for word in words if case_of(word) != LOWER))
    return frozenset(phrases.key(part, language) for part in found if len(part) > 1)


def find_antecedents(written: list[str], language: str) -> list[list[int]]:
    """Returns for each mention the nearest longer ones that it could be short for, earlier ones first."""
    longer = defaultdict(list)
    for number, phrase in enumerate(written):
        for part in short_forms(phrase, language):
            longer[part].append(number)
    found = []
    for number, phrase in enumerate(written):
        numbers = longer.get(phrases.key(phrase, language), [])
        at = bisect_left(numbers, number)
        found.append(
            [*reversed(numbers[max(at - MAX_ANTECEDENTS, 0) : at]), *numbers[at : at + MAX_ANTECEDENTS]][
                :MAX_ANTECEDENTS
            ]
        )
    return found


def _passages(text: str, mentions: list[Mention], language: str) -> list[Passage]:
    """Splits the mentions into passages of about equal size."""
    count = -(-len(mentions) // MENTIONS_IN_A_PASSAGE)
    groups = [
        mentions[at * len(mentions) // count : (at + 1) * len(mentions) // count] for at in range(count)
    ]
    cuts = [0, *(group[0].start for group in groups[1:]), len(text)]
    return [Passage(text, cuts[at], cuts[at + 1], group, language) for at, group in enumerate(groups)]
