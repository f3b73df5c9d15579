"""Finds what articles say about the entities that have facts: which link to which, and which name which."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from sensegraph.core import fingerprints, keys
from sensegraph.core.disk_array import Array, chunks
from sensegraph.core.edge_list import EdgeList
from sensegraph.core.packed_keys import PackedKeys, batched
from sensegraph.core.records import Known, Outlinks
from sensegraph.core.storage import Storage
from sensegraph.embeddings.spec import Feed
from sensegraph.text import tokenizer
from sensegraph.text.segments import CASE_BITS, TokenizedArticle, by_segment

LONGEST_NAME, FEWEST_LETTERS = 6, 3
TOKENS = 2000
"""Only an article's first so many tokens are searched for names. Later ones say less about its subject."""


def edges(feed: Feed, entities: PackedKeys, first_relation: int, storage: Storage) -> Array:
    """Returns rows of [entity, relation, entity]: links with the given relation, and names with the next."""
    links = EdgeList.of(Outlinks, feed.outlinks(), storage)
    numbers = entities.find(links.entities)
    pairs = (numbers[chunk] for chunk in chunks(links.edges))
    found = [np.insert(each[(each >= 0).all(axis=1)], 1, first_relation, axis=1) for each in pairs]
    found += [np.insert(each, 1, first_relation + 1, axis=1) for each in _named(feed, entities)]
    whole = np.concatenate(found).astype(np.int32, copy=False)
    distinct_ends: Array = whole[whole[:, 0] != whole[:, 2]]
    return distinct_ends


def _named(feed: Feed, entities: PackedKeys) -> Iterator[Array]:
    """Yields, for each article of one of the entities, the pairs of it and the others that it names."""
    names = None
    for segment, group in groupby(by_segment(feed.articles()), lambda article: article.segment):
        articles = list(group)
        numbers = entities.find(each.entity for each in articles)
        if (numbers < 0).all():
            continue
        names = names or _names(feed.known_entities(), entities)
        vocabulary = segment.vocabulary()
        hashes, is_word = fingerprints.of_keys(vocabulary), np.array(list(map(tokenizer.is_word, vocabulary)))
        for article, number in zip(articles, numbers.tolist(), strict=True):
            if number >= 0:
                others = _found(article, hashes, is_word, *names)
                yield np.stack([np.full(len(others), number), others], axis=1).astype(np.int32)


def _names(known: Iterable[Known], entities: PackedKeys) -> tuple[Array, Array]:
    """Returns the sorted hashes of the names that only one entity has, and that entity for each."""
    hashes, owners = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]
    for batch in batched(known):
        spelt = [
            (words, number)
            for each, number in zip(batch, entities.find(each.id for each in batch).tolist(), strict=True)
            if number >= 0
            for words in {
                tuple(tokenizer.words(keys.unqualified(name)))
                for name in (each.name, each.title or each.name)
            }
            if len(words) <= LONGEST_NAME and sum(map(len, words)) >= FEWEST_LETTERS
        ]
        for length, group in groupby(sorted(spelt, key=lambda each: len(each[0])), lambda each: len(each[0])):
            phrases, numbers = zip(*group, strict=True)
            table = fingerprints.of_keys(word for words in phrases for word in words).reshape(-1, length)
            hashes.append(fingerprints.joined(*table.T))
            owners.append(np.array(numbers, np.int32))
    ordered, firsts, counts = np.unique(np.concatenate(hashes), return_index=True, return_counts=True)
    return ordered[counts == 1], np.concatenate(owners)[firsts[counts == 1]]


def _found(article: TokenizedArticle, hashes: Array, is_word: Array, names: Array, owners: Array) -> Array:
    tokens = article.tokens[:TOKENS] >> CASE_BITS
    words = hashes[tokens[is_word[tokens].astype(bool)]]
    found = [np.empty(0, np.uint64)]
    for length in range(1, min(LONGEST_NAME, len(words)) + 1):
        found.append(fingerprints.joined(*np.lib.stride_tricks.sliding_window_view(words, length).T))
    phrases = np.concatenate(found)
    return np.unique(owners[names.searchsorted(phrases[fingerprints.among(phrases, names)])])
