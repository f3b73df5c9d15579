"""Answers `search`: finds the entities that a text describes.

The candidates come from the vector indexes, from the full-text indexes, and from the neighbours of the
entities that the text names. A linear model ranks them, which `benchmarks/search.py` fits.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sensegraph.core import keys
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array
from sensegraph.embeddings import registry
from sensegraph.errors import NoVectorError, UsageError
from sensegraph.graph import descriptions, vector_read
from sensegraph.graph.descriptions import Candidate, TextVectors
from sensegraph.results import Neighbour
from sensegraph.similarity.spaces import TrainedSpaces, comparable
from sensegraph.text import tokenizer

MAX_CHARACTERS = 2000
LONGEST_PHRASE = 5
"""The most words of a name that is looked for in the text."""
FROM_EACH_SOURCE = 150
"""How many candidates, besides k, each index and the links give."""
HUB_DEGREE = 5000
"""The neighbours of an entity with more links and facts than this are not candidates for being so."""
MOST_NAMED = 30
NAMED_SHARE = 0.5
"""How much of a text's one vector comes from the entities that it names, and not from its words."""
STEM = 6
"""Two words match if they begin with the same letters, up to this many, or differ only in a final s."""


class Features(NamedTuple):
    """What a candidate is ranked by. A cosine is 0 where the candidate has no vector."""

    text: float
    """The cosine of its vector in the text space with the text's words."""
    context: float
    """The same for the centre of its anchors' contexts."""
    projected: float
    """The cosine of its entity vector with the text's words, carried into that space."""
    near_named: float
    """The cosine of its entity vector with the entities that the text names."""
    has_text_vector: float
    has_entity_vector: float
    linked: float
    """The share of the named entities that it is linked with, in which hubs weigh least."""
    named: float
    """Its own share of the named entities."""
    is_whole_name: float
    """1 if the whole text is a name of it."""
    text_in_name: float
    """The share of the text's words that its name holds, in which rare words weigh most. It is cubed, since
    a word or two in common says little."""
    name_in_text: float
    """The share of its name's words that the text holds."""
    text_in_lead: float
    """The share of the text's words that the start of its article holds, to the fourth power."""
    has_article: float
    degree: float
    """The logarithm of its number of links and facts."""
    inlinks: float
    """The logarithm of how many of those lead to it."""


WEIGHTS = Features(
    text=2.11,
    context=8.09,
    projected=4.64,
    near_named=2.99,
    has_text_vector=-4.7,
    has_entity_vector=-1.9,
    linked=4.9,
    named=2.84,
    is_whole_name=1.66,
    text_in_name=11.78,
    name_in_text=-0.89,
    text_in_lead=7.54,
    has_article=-2.41,
    degree=0.56,
    inlinks=-0.12,
)


def check(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    if not tokenizer.words(text):
        raise UsageError("The text has no word to search for.")


def search(spaces: TrainedSpaces, text: str, k: int) -> list[Neighbour]:
    """Returns the `k` likeliest entities, each with its probability among the candidates."""
    description = Description(spaces, text)
    candidates = description.candidates(k + FROM_EACH_SOURCE)
    if not candidates:
        return []
    logits = np.array([description.features(each) for each in candidates]) @ np.array(WEIGHTS)
    chances = np.exp(logits - logits.max())
    found = (
        Neighbour(**vars(each.entity), score=chance)
        for each, chance in zip(candidates, (chances / chances.sum()).tolist(), strict=True)
    )
    return sorted(found, key=lambda each: (-each.score, each.id))[:k]


class Description:
    """A text, with its words' weights, the entities that it names, and its place in each space."""

    def __init__(self, spaces: TrainedSpaces, text: str) -> None:
        self._spaces, self._database = spaces, spaces.database
        self._words = tokenizer.words(text, spaces.language)
        self._rarities = self._word_weights()
        self._whole_name: str | None = None
        self._named, self._hubs = self._find_names(text)
        self._linked: dict[str, float] = {}

    def candidates(self, most: int) -> list[Candidate]:
        """Returns about `most` candidates from each source."""
        own = next(
            (each for each in self._spaces.of_entities if each.label == "Entity"), registry.space("links")
        )
        vectors = self._vectors(own)
        ids = [*self._named, *descriptions.with_words(self._database, sorted(set(self._words)), most)]
        for space, vector in zip((registry.space("text"), own, own), vectors, strict=True):
            if vector is not None:
                ids += [each.id for each in self._spaces.index(space).search(vector, most)]
        followed = {id: weight for id, weight in self._named.items() if id not in self._hubs}
        linked = descriptions.linked_with(self._database, followed)
        self._linked = {id: weight for id, weight, _ in linked}
        ids += [id for id, _, _ in sorted(linked, key=lambda row: (-row[1], -row[2], row[0]))[: 2 * most]]
        return descriptions.candidates(self._database, sorted(set(ids)), own, vectors)

    def vector(self, space: Space) -> Array:
        """Returns one vector for the text, to compare with those of a space.

        A name lies where its entity does. Another text lies where its words do, drawn towards the entities
        that it names. Raises NoVectorError if the graph has a vector for none of these.
        """
        spaces, text = self._spaces, registry.space("text")
        of_senses = space.label == "Word"  # Words and senses lie in one space.
        entities = text if of_senses else space
        if not of_senses and (own := self._mean({self._whole_name or "": 1}, space)) is not None:
            return own
        words: Array | None = None
        if spaces.size(text):
            words = spaces.projected(spaces.of_words([self._words]), text, entities)[0]
        named = self._mean(self._named, entities)
        if words is not None and words.any():
            return words if named is None or of_senses else (1 - NAMED_SHARE) * words + NAMED_SHARE * named
        if named is None:
            ids = descriptions.with_words(self._database, sorted(set(self._words)), MOST_NAMED)
            named = self._mean(dict.fromkeys(ids, 1), entities)
        if named is None:
            raise NoVectorError(
                f"No word of the text has a vector, and it names no entity in the {space.name} space."
            )
        return named

    def _mean(self, weights: Mapping[str, float], space: Space) -> Array | None:
        """Returns the weighted mean of those of the entities that have a vector, or None if none has."""
        table = self._spaces.stored(weights, space)
        if not sum(shares := [weights[id] for id in table.keys]):
            return None
        mean = np.average(comparable(table.values, space), 0, shares, keepdims=True)
        return comparable(mean, space).ravel()

    def features(self, candidate: Candidate) -> Features:
        entity, (text, context, projected, near_named) = candidate.entity, candidate.cosines
        name = self._stems(entity.label)
        return Features(
            text=text or 0,
            context=context or 0,
            projected=projected or 0,
            near_named=near_named or 0,
            has_text_vector=text is not None,
            has_entity_vector=projected is not None or near_named is not None,
            linked=self._linked.get(entity.id, 0),
            named=self._named.get(entity.id, 0),
            is_whole_name=entity.id == self._whole_name,
            text_in_name=self._share_in(name | self._stems(entity.name)) ** 3,
            name_in_text=len(name & self._rarities.keys()) / max(len(name), 1),
            text_in_lead=self._share_in(self._stems(candidate.lead or "")) ** 4,
            has_article=candidate.lead is not None,
            degree=math.log1p(candidate.degree),
            inlinks=math.log1p(candidate.inlinks),
        )

    def _share_in(self, stems: set[str]) -> float:
        return sum(weight for stem, weight in self._rarities.items() if stem in stems)

    def _stems(self, text: str) -> set[str]:
        return set(map(_stem, tokenizer.words(text, self._spaces.language)))

    def _word_weights(self) -> dict[str, float]:
        """Returns a weight for each stem, which grows with its word's rarity. They add up to 1."""
        known = vector_read.words(self._database, self._words)
        counts = {} if known.counts is None else dict(zip(known.keys, known.counts.tolist(), strict=True))
        common = max(self._spaces.tokens / 100, 10)
        return _shares({_stem(word): math.log1p(common / counts.get(word, 5)) for word in self._words})

    def _find_names(self, text: str) -> tuple[dict[str, float], set[str]]:
        """Returns each named entity's share, in which rare ones weigh most, and which of them are hubs."""
        spans = tokenizer.spans(text)
        places = [(a, b) for a in range(len(spans)) for b in range(a, min(a + LONGEST_PHRASE, len(spans)))]
        phrases = [" ".join(text[spans[a][0] : spans[b][1]].split()) for a, b in places]
        places.append(whole := (0, len(spans) - 1))
        phrases.append(" ".join(text.split()))
        storable = [each if keys.is_storable(each) else "" for each in phrases]
        weights: dict[str, float] = {}
        hubs: set[str] = set()
        for at, id, chance, degree in descriptions.named(self._database, storable, self._spaces.language):
            weights[id] = max(weights.get(id, 0), chance * math.log(2 + 10 * HUB_DEGREE / (1 + degree)))
            hubs |= {id} if degree > HUB_DEGREE else set()
            if places[at] == whole:
                self._whole_name = id
        strongest = sorted(weights, key=lambda id: (-weights[id], id))[:MOST_NAMED]
        return _shares({id: weights[id] for id in strongest}), hubs

    def _vectors(self, of_entities: Space) -> TextVectors:
        spaces, text = self._spaces, registry.space("text")
        words = projected = named = None
        if spaces.size(text):
            [words] = spaces.of_words([self._words])
            [projected] = spaces.projected(words[None], text, of_entities)
        if (table := spaces.stored(self._named, of_entities)).keys:
            named = np.array([self._named[id] for id in table.keys], np.float32) @ table.unit()
        return TextVectors(*(v if v is not None and v.any() else None for v in (words, projected, named)))


def _stem(word: str) -> str:
    return word.removesuffix("s")[:STEM] or word


def _shares(weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(weights.values()) or 1
    return {key: weight / total for key, weight in weights.items()}
