"""The words that may ask for each relation, which are learnt without labels.

They come from the relation's id, from the kinds of its answers, and from the sentences whose two entities it
joins. The thesaurus and word vectors extend them to related words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.captions import BACKWARD
from sensegraph.completion.entity_groups import EntityGroups
from sensegraph.completion.relation_names import RelationName
from sensegraph.completion.wording import Word, Wording
from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.packed import InvertedIndex, pack_indexes
from sensegraph.core.vectors import pack_keys
from sensegraph.text import english, patterns, thesaurus, tokenizer
from sensegraph.text.thesaurus import Related

PROPERTY, FIRST_PROPERTY, HEAD_TYPE, CONTEXT, SENTENCE, TAIL_KIND, HEAD_KIND = SOURCES = range(7)
"""Where a relation has a word from. The first four are the fields of `RelationName`."""
NAMES_SAMPLED, LEAST_SHARE = 24, 0.15
"""How many answers' names are read for the words that they share, and how many of a relation's answers, or of
a word's sentences, it takes for the word to count.
"""
IN_A_PHRASE = 0.7
"""What is left of a word's own meaning in a phrase, as of "live" in "for a living"."""

IN_APPOSITION = 0.4
"""What is left of a word that only describes the known entity."""
_DATE = re.compile(r"(1\d|20)\d\d(s|-\d\d(-\d\d.*)?)?|\d\d?[./]\d\d?[./]\d{4}")
_NUMBER = re.compile(r"\W?\d[\d., ]*[^\d\s]{0,4}")

Stated = tuple[str, Sequence[str]]
"""A sentence's pattern, and the relations that lead from its object to its subject."""


class Entry(NamedTuple):
    """A word of a relation."""

    relation: int
    source: int
    strength: float
    """How surely the word tells of the relation."""
    share: float
    """The word's part in its field of the relation's id."""
    head_is_agent: float
    """See `RelationName.head_is_agent`."""


class Matches(NamedTuple):
    """How the words of a text match those of the relations."""

    strengths: Array
    """The best match, as [word, source, relation]."""
    coverage: Array
    """How much of each field of the id is matched, as [source, relation]."""
    forward: Array
    """For each relation, how far the grammar says that the known entity is its head (1) or its tail (−1)."""


class Lexicon:
    """Looks up the relations and the groups of entities that a word may mean."""

    def __init__(self, arrays: Mapping[str, AnyArray]) -> None:
        """`arrays` are those that `pack` made."""
        self._index, self._nouns = InvertedIndex("lexicon", arrays), InvertedIndex("group_nouns", arrays)
        self._entries = arrays["lexicon_entries"][:]
        self.group_types, self.relation_types = arrays["group_types"][:], arrays["relation_types"][:]
        """Each group's one of `thesaurus.ANSWER_TYPES` or −1, and the share of each directed relation's
        answers that is of each type."""
        self._count = len(self.relation_types) // 2

    @staticmethod
    def pack(
        relations: Sequence[str],
        names: Sequence[RelationName],
        groups: EntityGroups,
        name_of: Callable[[int], str],
        sentences: Iterable[Stated],
    ) -> dict[str, AnyArray]:
        """Returns the lexicon as arrays. `name_of` gives an entity's title or name."""
        classes = [(tokenizer.words(name_of(row)) or [""])[-1] for row in groups.classes]
        nouns = [*(each.nouns()[1] for each in names), *(each.nouns()[0] for each in names), *classes]
        types = [each.answer_types()[end] for end in (1, 0) for each in names]
        types += map(thesaurus.answer_type, classes)
        group_types = np.array([-1 if each is None else each for each in types], np.int8)
        relation_types = np.zeros((2 * len(names), len(thesaurus.ANSWER_TYPES) + 1), np.float32)
        answers = [
            list(map(name_of, groups.sample(at, NAMES_SAMPLED).tolist())) for at in range(2 * len(names))
        ]
        for relation, row in enumerate(relation_types):
            own, shares = groups.overlaps(relation)
            np.maximum.at(row, group_types[own], shares)
            for answer_type, form in ((thesaurus.TIME, _DATE), (thesaurus.AMOUNT, _NUMBER)):
                if answers[relation] and all(map(form.fullmatch, answers[relation])):
                    row[answer_type] = 1
        found = [
            *_of_names(names),
            *_of_kinds(groups, nouns, answers),
            *_of_sentences(relations, sentences),
        ]
        postings = [("lexicon", term, 0, number) for number, (terms, _) in enumerate(found) for term in terms]
        postings += [
            ("group_nouns", english.stem(noun), 0, group) for group, noun in enumerate(nouns) if noun
        ]
        return {
            **pack_indexes(["lexicon", "group_nouns"], postings),
            "lexicon_entries": np.array([each for _, each in found], np.float32).reshape(
                -1, len(Entry._fields)
            ),
            "name_words": pack_keys(
                sorted(
                    {word for name in names for each in name[:CONTEXT] for word in each}
                    - english.FUNCTION_WORDS
                )
            ),
            "group_types": group_types,
            "relation_types": relation_types[:, :-1].copy(),
        }

    def matches(self, wording: Wording, alike: Mapping[str, Sequence[Related]]) -> Matches:
        """Matches a text's words. `alike` gives further terms for some of them, from word vectors."""
        strengths = np.zeros((len(wording.words), len(SOURCES), self._count), np.float32)
        forward, surest = np.zeros((2, self._count), np.float32)
        best: dict[int, float] = {}
        for at, word in enumerate(wording.words):
            for term, strength, is_converse in _related(word, alike):
                if not len(numbers := self._index[term]):
                    continue
                entries = Entry(*self._entries[numbers].T)
                relations, sources = np.array(entries[:2], np.int64)
                # A sentence's word counts only as it is, and a kind has no converse.
                counts = np.where(
                    sources == SENTENCE, term == word.terms[0], (sources < SENTENCE) | (not is_converse)
                )
                strength *= IN_APPOSITION if word.is_apposition else 1
                matched = strength * entries.strength * counts
                np.maximum.at(strengths[at], (sources, relations), matched)
                for number in numbers[sources < SENTENCE].tolist():
                    best[number] = max(best.get(number, 0), strength)
                votes = matched * entries.head_is_agent * (1 if word.known_is_agent != is_converse else -1)
                weights = np.abs(votes) * (1 if word.is_content else 0.5)
                for place in np.flatnonzero(weights > surest[relations]).tolist():
                    surest[relations[place]], forward[relations[place]] = weights[place], votes[place]
        coverage = np.zeros((SENTENCE, self._count), np.float32)
        entries = Entry(*self._entries[list(best)].T)
        np.add.at(
            coverage, tuple(np.array(entries[1::-1], np.int64)), entries.share * np.array([*best.values()])
        )
        return Matches(strengths, coverage, forward)

    def head_noun(self, wording: Wording) -> tuple[int, list[int], float]:
        """Returns the place of the word that names the answer's kind, its groups, and how well it names them.

        It is the last noun of the focus that names any: a "film director" is no film.
        """
        for at in reversed(range(len(wording.words))):
            if wording.words[at].is_focus and (found := self.groups([wording.words[at]])):
                strength = max(found.values())
                return at, [group for group in found if found[group] == strength], strength
        return 0, [], 0

    def groups(self, words: Iterable[Word]) -> dict[int, float]:
        """Returns the groups whose noun one of these words matches, each with the strength of the match."""
        found: dict[int, float] = {}
        for word in words:
            for term, strength, is_converse in _related(word, {}):
                for group in () if is_converse else self._nouns[term].tolist():
                    found[group] = max(found.get(group, 0), strength)
        return found


def _related(word: Word, alike: Mapping[str, Sequence[Related]]) -> list[Related]:
    """Returns the terms that a word of the text matches."""
    stem, *phrases = word.terms
    own = [*thesaurus.related(stem), *alike.get(word.text, ())]
    if root := english.root(word.text):
        own.append(Related(root, thesaurus.SAME_ROOT))
    if phrases and word.is_content:
        own = [each._replace(strength=IN_A_PHRASE * each.strength) for each in own]
    return [*own, *(each for phrase in phrases for each in thesaurus.related(phrase))]


def _of_names(names: Sequence[RelationName]) -> Iterator[tuple[list[str], Entry]]:
    """Yields the words of the relations' ids, each with its terms. A word of few ids has a larger share."""
    frequencies = Counter(stem for name in names for stem in {english.stem(w) for each in name for w in each})
    for relation, name in enumerate(names):
        for source, words in enumerate(name):
            termed = dict(zip(words, thesaurus.terms(words), strict=True))
            content = [word for word in termed if word not in english.FUNCTION_WORDS] or list(termed)
            weights = [1 / np.log(2 + frequencies[termed[word][0]]) for word in content]
            is_agent = name.head_is_agent() if source == PROPERTY else 0
            for word, weight in zip(content, weights, strict=True):
                terms = [*termed[word], *filter(None, [english.root(word)])]
                yield terms, Entry(relation, source, 1, weight / sum(weights), is_agent)


def _of_kinds(
    groups: EntityGroups, nouns: Sequence[str], answers: Sequence[Sequence[str]]
) -> Iterator[tuple[list[str], Entry]]:
    """Yields the nouns of the groups that a relation's answers are in, and the words in their names."""
    count = len(groups.facts)
    for relation, sample in enumerate(answers):
        shares: dict[str, float] = {}
        for group, share in zip(*(each.tolist() for each in groups.overlaps(relation)), strict=True):
            if nouns[group]:
                shares.setdefault(english.stem(nouns[group]), share)
        words = Counter(word for name in sample for word in set(tokenizer.words(name)))
        for word, times in sorted(words.items()):
            if times > 1 and word not in english.FUNCTION_WORDS:
                stem = english.stem(word)
                shares[stem] = max(shares.get(stem, 0), times / len(sample))
        for stem, share in shares.items():
            if share >= LEAST_SHARE:
                yield [stem], Entry(relation % count, TAIL_KIND + relation // count, share, 0, 0)


def _of_sentences(relations: Sequence[str], sentences: Iterable[Stated]) -> Iterator[tuple[list[str], Entry]]:
    """Yields the words that go with a relation in the sentences, by distant supervision (Mintz et al. 2009).

    A word's strength is the share of its sentences whose entities the relation joins, less that share of all
    sentences. So a relation gains nothing from having most of the sentences, but only from its own words.
    """
    numbers = {relation: number for number, relation in enumerate(relations)}
    with_word, with_relation, total = Counter[str](), Counter[int](), 0
    votes: dict[tuple[str, int], list[int]] = defaultdict(list)
    for pattern, joining in sentences:
        words = Wording.of(patterns.core(pattern), asks_subject=True).words
        # Names and numbers tell of the entities, and not of the relation.
        ordinary = {pattern[start:end] for start, end in tokenizer.spans(pattern)}
        ordinary.update(patterns.tokens(pattern)[:1])
        is_agent = {
            word.terms[0]: word.known_is_agent
            for word in words
            if word.is_content and word.text in ordinary and not word.text.isdigit()
        }
        steps = {
            numbers.get(each.removeprefix(BACKWARD), -1): each.startswith(BACKWARD)
            for each in sorted(joining)
        }
        steps.pop(-1, None)
        total += 1
        with_word.update(is_agent.keys())
        with_relation.update(steps.keys())
        for stem, agent in is_agent.items():
            for relation, is_tail in steps.items():
                votes[stem, relation].append(1 if agent != is_tail else -1)
    for (stem, relation), own in sorted(votes.items()):
        strength = len(own) / (with_word[stem] + 3) - with_relation[relation] / (total + 200)
        if strength >= LEAST_SHARE and len(own) > 1:
            yield [stem], Entry(relation, SENTENCE, strength, 0, sum(own) / len(own))
