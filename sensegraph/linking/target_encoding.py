"""Target encoding: how often candidates like this one were correct in the ranker's training passages."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from sensegraph.core.vectors import Array
from sensegraph.linking.features import FeatureMatrix

CATEGORIES = ("entity", "pair", "kind", "last", "kind_before", "kind_after", "entity_before", "entity_after")
"""The categorical features that are encoded: the entity, the entity with its phrase, the title with a gap for
the phrase, the title's last word, and that gapped title or the entity with the token on either side.
"""
SIMILAR_PASSAGES = 20
"""How many of the most similar training passages count as being on the same subject."""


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
    def of(cls, matrices: Sequence[FeatureMatrix], labels: Sequence[Array]) -> "TargetEncoder":
        """Builds the encoder from training passages. `labels` marks the correct rows of each."""
        words, offered, right = [], [], []
        for matrix, label in zip(matrices, labels, strict=True):
            words.append(_words(matrix))
            categories, which = np.unique(_categories(matrix), return_inverse=True)
            # A passage has one vote, however often it repeats itself.
            share = np.bincount(which.ravel(), np.repeat(label, len(CATEGORIES))) / np.bincount(which.ravel())
            offered.append((categories, np.ones(len(categories))))
            right.append((categories[share > 0], share[share > 0]))
        state = {"passages": np.array([len(matrices)])}
        for name, rows in (("words", words), ("offered", offered)):
            state[f"{name}_keys"] = np.unique(np.concatenate([keys for keys, _ in rows]))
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

    def columns(self, matrix: FeatureMatrix, hidden: slice = slice(0)) -> dict[str, Array]:
        """Returns four columns for each category: two counts, and the rates in all and in similar passages.

        The training passages in `hidden` are ignored, because a passage's neighbours give its labels away.
        """
        keys, counts = _words(matrix)
        places = _places(self.state["words_keys"], keys)
        similarity = self._words[:, places] @ (counts * self._rarity[places] ** 2) / self._lengths
        weights = np.ones((2, len(similarity)), np.float32)
        weights[0, hidden] = similarity[hidden] = 0
        weights[1] = (similarity / max(np.sort(similarity)[-SIMILAR_PASSAGES:].mean(), 1e-9)).clip(
            0, 1.5
        ) ** 4
        places, which = np.unique(
            _places(self.state["offered_keys"], _categories(matrix).ravel()), return_inverse=True
        )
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
    """Returns the hash of each candidate's value in each category, as [row, category]."""
    keys: list[str] = []
    for candidate, comparison, mention_number in zip(
        matrix.candidates, matrix.comparisons, matrix.mention_of_row.tolist(), strict=True
    ):
        # A title outlasts an id, which changes when the entity gets a mid.
        entity, kind = candidate.profile.entity.title or candidate.profile.entity.id, comparison.kind
        before, after = matrix.beside[mention_number]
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
    return _hashes(keys).reshape(-1, len(CATEGORIES))


def _words(matrix: FeatureMatrix) -> tuple[Array, Array]:
    """Returns the hashes of the passage's words and their logarithmic term frequencies."""
    words = [word for word in matrix.words if not word.isdigit()]
    return _hashes(words), 1 + np.log(np.array([matrix.words[word] for word in words], np.float32))


def _hashes(keys: Iterable[str]) -> Array:
    return np.array([zlib.crc32(key.encode(errors="replace")) for key in keys], np.uint32)


def _places(known: Array, keys: Array) -> Any:
    """Returns each key's index in the sorted array `known`, or `len(known)` if it is not there."""
    places = np.searchsorted(known, keys)
    inside = np.flatnonzero(places < len(known))
    places[inside[known[places[inside]] != keys[inside]]] = len(known)
    return places
