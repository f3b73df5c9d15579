"""Keeps the articles on disk as word numbers, so that the text is read from the graph only once."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numba.extending import register_jitable

from sensegraph.core import keys
from sensegraph.core.id_map import IdMap
from sensegraph.core.records import Text
from sensegraph.core.vectors import Array
from sensegraph.embeddings.jit import compiled
from sensegraph.text import tokenizer
from sensegraph.text.bulk_tokenizer import BulkTokenizer
from sensegraph.text.phrase_matcher import add_phrase, later_mentions, new_trie

START, END, ENTITY, WRITTEN = range(4)
"""The columns of an anchor's row: its range of tokens, its target, and whether an editor wrote the link.
`WRITTEN` is 0 for a later mention, which is linked here.
"""

SHARD_CHARACTERS = 200_000
MAX_PHRASE_WORDS = 20
"""Longer anchors get no later mentions: they are sentences, and would make matching quadratic."""


@dataclass(frozen=True)
class Shard:
    """Several whole articles, with their tokens joined into one array."""

    tokens: Array
    article_ends: Array
    anchors: Array
    changed: bool
    """Whether its articles changed since the live run, so that a refresh concentrates on them."""

    @classmethod
    def joined(cls, shards: Sequence["Shard"]) -> "Shard":
        """Returns one shard that holds the articles of all these."""
        if len(shards) == 1:
            return shards[0]
        placed = list(zip(shards, np.cumsum([0, *(len(each.tokens) for each in shards[:-1])]), strict=True))
        return cls(
            np.concatenate([each.tokens for each in shards]),
            np.concatenate([each.article_ends + start for each, start in placed]),
            np.concatenate([each.anchors + np.array([start, start, 0, 0]) for each, start in placed]),
            any(each.changed for each in shards),
        )


class TokenCache:
    """Tokenises the articles into `file`, and offers them as memory-mapped `shards`.

    Words are numbered by `words` and entities by `entities`. Rare ones are still included.
    """

    def __init__(
        self,
        texts: Iterable[Text],
        file: IO[bytes],
        entities: IdMap,
        later_mentions: bool,
        changed: Container[str] = (),
    ) -> None:
        self.words = IdMap()
        self._entities, self._later_mentions = entities, later_mentions
        self._tokenize = BulkTokenizer(
            lambda token: self.words[tokenizer.lower(token)] if tokenizer.is_word(token) else -1
        )
        sizes, kinds = [], []
        for kind, articles in _shard_articles(texts, changed):
            kinds.append(kind)
            parts = self._shard(articles)
            sizes += [part.size for part in parts]
            file.writelines(part.astype(np.int32).tobytes() for part in parts)
        file.flush()
        stored = np.asarray(np.memmap(file, np.int32, "r")) if sizes else np.empty(0, np.int32)
        parts = np.split(stored, np.cumsum(sizes, dtype=np.int64))
        self.shards = [
            Shard(parts[at], parts[at + 1], parts[at + 2].reshape(-1, 4), kinds[at // 3])
            for at in range(0, len(sizes), 3)
        ]

    def _shard(self, articles: list[Text]) -> list[Array]:
        """Returns the tokens, the article ends and the anchors of a shard of these articles."""
        tokens, ends, anchors = [], [0], []
        for article in articles:
            numbers, found = self._article(article)
            found[:, [START, END]] += ends[-1]
            tokens.append(numbers)
            anchors.append(found)
            ends.append(ends[-1] + len(numbers))
        return [np.concatenate(tokens), np.array(ends[1:]), np.concatenate(anchors)]

    def _article(self, article: Text) -> tuple[Array, Array]:
        """Returns the article's word numbers and a row for each of its anchors."""
        # Where anchors overlap, the earlier one keeps the words.
        cuts = np.maximum.accumulate(np.array([article.starts, article.ends], np.int64).T.ravel())
        numbers, starts = self._tokenize(article.text, cuts)
        tokens, anchors = numbers[numbers >= 0].astype(np.int32), np.ones((len(article.targets), 4), np.int32)
        anchors[:, [START, END]] = np.searchsorted(starts[numbers >= 0], cuts).reshape(-1, 2)
        anchors[:, ENTITY] = self._entities.numbers(article.targets)
        # An anchor with no words, at the very end, would lie in the next article.
        anchors = anchors[anchors[:, START] < len(tokens)]
        if self._later_mentions:
            title = self.words.numbers(tokenizer.words(keys.unqualified(article.title)))
            anchors = _with_later_mentions(tokens, anchors, title, self._entities[article.entity])
        return tokens, anchors


def _shard_articles(texts: Iterable[Text], changed: Container[str]) -> Iterator[tuple[bool, list[Text]]]:
    """Yields (changed, articles) for each shard. Changed and unchanged articles never share one."""
    waiting: dict[bool, list[Text]] = defaultdict(list)
    filled: Counter[bool] = Counter()
    for text in texts:
        waiting[kind := text.entity in changed].append(text)
        filled[kind] += len(text.text)
        if filled[kind] >= SHARD_CHARACTERS:
            del filled[kind]
            yield kind, waiting.pop(kind)
    yield from waiting.items()


# This lets compiled code call these functions, which stay plain Python for their other callers.
for _function in (new_trie, add_phrase, later_mentions):
    register_jitable(_function)


@compiled
def _with_later_mentions(tokens: Any, anchors: Any, title: Any, subject: int) -> Any:
    """Returns the anchors in order, with a row added for each later mention of an anchor or of the title."""
    trie = new_trie()
    if 0 < len(title) <= MAX_PHRASE_WORDS:
        add_phrase(trie, title, subject)
    found = np.empty((len(tokens) + len(anchors), 4), np.int32)
    count = at = 0
    for upcoming in range(len(anchors) + 1):
        stop = anchors[upcoming, START] if upcoming < len(anchors) else len(tokens)
        for start, end, entity in later_mentions(trie, tokens, at, stop):
            found[count] = (start, end, entity, 0)
            count += 1
        if upcoming < len(anchors):
            found[count] = anchors[upcoming]
            count += 1
            at = anchors[upcoming, END]
            if 0 < at - stop <= MAX_PHRASE_WORDS:
                add_phrase(trie, tokens[stop:at], anchors[upcoming, ENTITY])
    return found[:count].copy()
