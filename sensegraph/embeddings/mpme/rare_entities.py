"""Improves the vectors of entities with one or two links, which a low `min_links` lets into training.

So few links move a vector too little. So it is averaged with its neighbours' and its title's words.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sensegraph.core import keys
from sensegraph.core.disk_array import AnyArray, Array, chunks, slices
from sensegraph.core.regression import SAMPLE, ridge
from sensegraph.core.vectors import unit
from sensegraph.embeddings.mpme import links, state
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.settings import RARE_LINKS
from sensegraph.text import tokenizer, word_weights

WORDS_IN_A_TITLE = 4
"""About how many word vectors are read for each entity."""


def rows(corpus: Corpus, min_links: int, without: Array) -> Array:
    """Returns the rows of the rare entities, but for those in `without`. A graph of only such has none."""
    # With a higher `min_links`, a low degree means that the other neighbours have no vector.
    is_rare = (corpus.degrees <= RARE_LINKS) & (min_links <= RARE_LINKS)
    return np.setdiff1d(np.flatnonzero(is_rare & ~is_rare.all()), without).astype(np.int32)


def vectors(corpus: Corpus, arrays: Mapping[str, AnyArray], rare: Array) -> Iterator[Array]:
    """Yields the new vectors of these rows, a chunk at a time, given the arrays of the run's state."""
    trained, text, dim = state.entities(arrays), state.less_mean(arrays, "text"), len(arrays["text_mean"])
    neighbours = _neighbours(corpus, rare)
    common = np.flatnonzero(corpus.degrees > RARE_LINKS)
    sample = common[:: len(common) // SAMPLE + 1]
    to_entities = ridge(_titles(corpus, text, dim, corpus.entities.take(sample)), unit(trained(sample)))
    for part in slices(len(rare), 4 * dim * WORDS_IN_A_TITLE):
        own, around = trained(rare[part]), np.zeros((part.stop - part.start, dim), np.float32)
        for column in neighbours[:, part]:
            around += unit(trained(column)) / np.sqrt(1 + corpus.degrees[column])[:, None]
        named = unit(_titles(corpus, text, dim, corpus.entities.take(rare[part])) @ to_entities)
        # Without a title's words, the entities that hang on one neighbour would all but coincide with it.
        share = np.where(named.any(axis=1, keepdims=True), 1, 0.5)
        blend = unit(unit(own) + share * unit(around) + named)
        yield (blend * np.linalg.norm(own, axis=1, keepdims=True)).astype(np.float32)


def _neighbours(corpus: Corpus, rare: Array) -> Array:
    """Returns the rows of each rare entity's first and last neighbour, or its own if it has none."""
    first, last = np.full(len(rare), len(corpus.degrees), np.int32), np.full(len(rare), -1, np.int32)
    for owners, others in map(links.both_ways, chunks(corpus.links)):
        places = rare.searchsorted(owners).clip(max=len(rare) - 1)
        is_rare = rare[places] == owners
        np.minimum.at(first, places[is_rare], others[is_rare])
        np.maximum.at(last, places[is_rare], others[is_rare])
    return np.where(last < 0, rare, np.stack([first, last]))


def _titles(corpus: Corpus, text: state.Reader, dim: int, ids: Sequence[str]) -> Array:
    """Returns the direction in the text space of the title in each id, or zeros."""
    found = np.zeros((len(ids), dim), np.float32)
    titles = [tokenizer.words(keys.title_in(id) or "") if corpus.words else [] for id in ids]
    words = corpus.words.find(word for title in titles for word in title)
    if (known := words >= 0).any():
        owners = np.repeat(np.arange(len(ids)), list(map(len, titles)))[known]
        distinct, places = np.unique(words[known], return_inverse=True)
        weights = word_weights.by_rarity(corpus.word_counts[words[known]], corpus.tokens)
        named, sums = links.weighted_sums(owners, places, weights, unit(text(distinct)))
        found[named] = sums
    return unit(found)
