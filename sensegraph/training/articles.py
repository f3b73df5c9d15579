"""Reads the graph's articles as tokens. Only those that the token cache lacks are read from the server."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sensegraph.core import fingerprints, keys
from sensegraph.core.batching import read_ahead
from sensegraph.core.disk_array import Array
from sensegraph.core.packed_keys import KeyMap, PackedIdMap, PackedKeys, batched
from sensegraph.core.progress import progress
from sensegraph.errors import TrainingError
from sensegraph.graph import streaming
from sensegraph.graph.database import Database
from sensegraph.text.segments import TokenizedArticles
from sensegraph.text.token_cache import TokenCache


class Listed(NamedTuple):
    """Has each article's entity id, its title and the fingerprint of its digest, in order of title."""

    entities: PackedKeys
    titles: PackedKeys
    digests: Array


class Articles:
    """The articles that the graph held when they were first asked for."""

    def __init__(self, database: Database, cache: Path) -> None:
        self._database, self._tokens = database, TokenCache(cache)
        self.cache = cache

    @cached_property
    def listed(self) -> Listed:
        titles, digests = PackedIdMap(), [fingerprints.of_keys(())]

        def entities() -> Iterator[str]:
            for batch in batched(streaming.listed_articles(self._database)):
                titles.numbers(title for _, title, _ in batch)
                digests.append(fingerprints.of_keys(digest for _, _, digest in batch))
                yield from (entity for entity, _, _ in batch)

        return Listed(PackedKeys.of(entities()), titles.keys(), np.concatenate(digests))

    def prune(self) -> None:
        """Frees the space that other articles take in the token cache."""
        self._tokens.prune(self.listed.digests)

    def tokenized(self, share: streaming.Share = streaming.WHOLE) -> TokenizedArticles:
        """Returns a rank's share of the articles, in order of title."""
        entities, titles, _ = self.listed
        hashes = np.fromiter((zlib.crc32(title.encode()) for title in titles), np.uint32, len(titles))
        own = np.flatnonzero(hashes % share.ranks == share.rank)
        places = self._tokens.find(self._digests)
        if len(missing := own[places.numbers[own] < 0]):
            read = self._read(missing)
            places = self._tokens.find(self._digests)
            if (places.numbers[read] < 0).any():
                raise TrainingError(f"The token cache in {self.cache} was deleted just now. Try again.")
        ids = self._aliases if len(own) else KeyMap(())

        def entities_of(targets: list[str]) -> list[str]:
            return ids.replaced(targets, list(map(keys.of_target, targets)))

        segments = [replace(each, entities_of=entities_of) for each in places.segments]
        # An article is still missing if it was removed after it was listed.
        return TokenizedArticles(entities, own[places.numbers[own] >= 0], places._replace(segments=segments))

    @cached_property
    def _aliases(self) -> KeyMap:
        return streaming.aliases(self._database)

    @cached_property
    def _digests(self) -> Array:
        """The listed digests, but for those of articles that had changed by the time that they were read."""
        return self.listed.digests.copy()

    def _read(self, rows: Array) -> Array:
        """Adds these listed articles to the token cache, and returns those that the graph still holds."""
        wanted, read = self.listed.titles.subset(rows), np.zeros(len(rows), bool)
        with progress("read articles", len(wanted)) as advance:
            for batch in read_ahead(streaming.articles_titled(self._database, wanted)):
                for digest, article in batch:
                    self._tokens.add(digest, article)
                read[found := wanted.find(article.title for _, article in batch)] = True
                self._digests[rows[found]] = fingerprints.of_keys(digest for digest, _ in batch)
                advance(len(batch))
        self._tokens.flush()
        return rows.compress(read)
