"""Target encoding: how often candidates like this one were correct in the ranker's training passages."""

import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sensegraph.core.vectors import Array
from sensegraph.linking.context import beside
from sensegraph.linking.features import FeatureMatrix

CATEGORIES = ("entity", "pair", "kind", "last", "kind_before", "kind_after", "entity_before", "entity_after")
"""The categorical features that are encoded: the entity, the entity with its phrase, the title with a gap for
the phrase, the title's last word, and that gapped title or the entity with the token on either side.
"""
SIMILAR_PASSAGES = 20
"""How many of the most similar training passages count as being on the same subject."""
_NUMBER = re.compile(r"\d+")


class PassageKeys(NamedTuple):
    """All that the encoder reads of a passage."""

    words: Array
    """The hashes of its words."""
    frequencies: Array
    """Their logarithmic term frequencies."""
    values: Array
    """The sorted, distinct hashes of its candidates' values in the categories."""
    value_of_cell: Array
    """For each row and then each category, an index into `values`."""

    @classmethod
    def of(cls, matrix: FeatureMatrix) -> "PassageKeys":
        words = [word for word in matrix.words if not word.isdigit()]
        frequencies = 1 + np.log(np.array([matrix.words[word] for word in words], np.float32))
        order = np.argsort(hashes := _hashes(words))  # Sorted keys are quicker to look up.
        return cls(hashes[order], frequencies[order], *np.unique(_categories(matrix), return_inverse=True))


class TargetEncoder:
    """Holds three sparse tables of [training passage, key].

    They record each passage's words, the category values of its candidates, and those of its correct
    candidates. Keys are 32-bit hashes, so the state holds no text.
    """

    def __init__(self, state: Mapping[str, Array]) -> None:
        self.state = state
        self._words, self._offered, self._right = (
            sparse.csc_array(
                (state[f"{name}_values"].astype(np.float32), state[f"{name}_rows"], state[f"{name}_starts"]),
                (int(state["passages"][0]), len(state[f"{name}_starts"]) - 1),
            )
            for name in ("words", "offered", "right")
        )
        self._rarity = np.log(
            (1 + self._words.shape[0]) / (1 + np.diff(self._words.indptr)), dtype=np.float32
        )
        self._lengths = np.sqrt((self._words * self._words) @ self._rarity**2).clip(1e-9)

    @classmethod
    def of(cls, passages: Sequence[PassageKeys], labels: Sequence[Array]) -> "TargetEncoder":
        """Builds the encoder from training passages. `labels` marks the correct rows of each."""
        words, offered, right = [], [], []
        for (hashes, frequencies, categories, which), label in zip(passages, labels, strict=True):
            words.append((hashes, frequencies))
            # A passage has one vote, however often it repeats itself.
            share = np.bincount(which, np.repeat(label, len(CATEGORIES))) / np.bincount(which)
            offered.append((categories, np.ones(len(categories))))
            right.append((categories[share > 0], share[share > 0]))
        state = {"passages": np.array([len(passages)])}
        for name, rows in (("words", words), ("offered", offered)):
            # Asked for counts, NumPy sorts, which is many times faster than its hashing.
            state[f"{name}_keys"] = np.unique(np.concatenate([keys for keys, _ in rows]), return_counts=True)[
                0
            ]
        for name, rows, keys in (
            ("words", words, "words"),
            ("offered", offered, "offered"),
            ("right", right, "offered"),
        ):
            known = state[f"{keys}_keys"]
            table = sparse.csr_array(
                (
                    np.concatenate([values for _, values in rows]),
                    np.searchsorted(known, np.concatenate([keys for keys, _ in rows])),
                    np.cumsum([0, *(len(values) for _, values in rows)]),
                ),
                (len(rows), len(known) + 1),  # The last column is empty, for keys that are unknown.
            ).tocsc()
            state[f"{name}_values"] = table.data.astype(np.float16)
            state[f"{name}_rows"] = table.indices.astype(np.int32)
            state[f"{name}_starts"] = table.indptr.astype(np.int32)
        return cls(state)

    def columns(self, passage: PassageKeys, hidden: slice = slice(0)) -> dict[str, Array]:
        """Returns four columns for each category: two counts, and the rates in all and in similar passages.

        The training passages in `hidden` are ignored, because a passage's neighbours give its labels away.
        """
        keys, counts, categories, which = passage
        places = _places(self.state["words_keys"], keys)
        similarity = self._words[:, places] @ (counts * self._rarity[places] ** 2) / self._lengths
        weights = np.ones((2, len(similarity)), np.float32)
        weights[0, hidden] = similarity[hidden] = 0
        weights[1] = (similarity / max(np.sort(similarity)[-SIMILAR_PASSAGES:].mean(), 1e-9)).clip(
            0, 1.5
        ) ** 4
        places = _places(self.state["offered_keys"], categories)
        offered, right = (
            (weights @ table[:, places])[:, which].reshape(2, -1, len(CATEGORIES))
            for table in (self._offered, self._right)
        )
        columns = {}
        for at, category in enumerate(CATEGORIES):
            columns[f"{category}_offered"] = np.log1p(offered[0, :, at])
            columns[f"{category}_right"] = np.log1p(right[0, :, at])
            columns[f"{category}_rate"], columns[f"{category}_alike"] = (right[..., at] + 0.05) / (
                offered[..., at] + 0.5
            )
        return columns


def _categories(matrix: FeatureMatrix) -> Array:
    """Returns the hash of each candidate's value in each category, row by row."""
    keys: list[str] = []
    neighbours = [_beside(matrix.passage.text, each.start, each.end) for each in matrix.passage.mentions]
    for candidate, comparison, mention_number in zip(
        matrix.candidates, matrix.comparisons, matrix.mention_of_row.tolist(), strict=True
    ):
        # A title outlasts an id, which changes when the entity gets a mid.
        entity, kind = candidate.profile.entity.title or candidate.profile.entity.id, comparison.kind
        before, after = neighbours[mention_number]
        keys += (
            f"e{entity}",
            f"p{entity}\t{matrix.passage.mentions[mention_number].phrase}",
            f"k{kind}",
            f"l{kind.split()[-2:] if kind.endswith('_') else kind.rpartition(' ')[2]}",
            f"<{kind}\t{before}",
            f">{kind}\t{after}",
            f"[{entity}\t{before}",
            f"]{entity}\t{after}",
        )
    return _hashes(keys)


def _beside(text: str, start: int, end: int) -> list[str]:
    """Returns the tokens beside a mention in lower case, with every number replaced by 0."""
    return [_NUMBER.sub("0", token.lower()) for token in beside(text, start, end)]


def _hashes(keys: Sequence[str]) -> Array:
    """Returns the CRC-32 of each key. No key holds a line break."""
    lines = "\n".join(keys).encode(errors="replace").split(b"\n")
    return np.fromiter(map(zlib.crc32, lines), np.uint32, len(keys))


def _places(known: Array, keys: Array) -> Any:
    """Returns each key's index in the sorted array `known`, or `len(known)` if it is not there."""
    places = np.searchsorted(known, keys)
    inside = np.flatnonzero(places < len(known))
    places[inside[known[places[inside]] != keys[inside]]] = len(known)
    return places
