"""What the ranker's training passages chose, when they were offered a candidate like this one."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from sensegraph.core.vectors import Array
from sensegraph.linking.features import FeatureMatrix

CUES = ("entity", "pair", "kind", "last", "kind_before", "kind_after", "entity_before", "entity_after")
"""What can recur: an entity, it with its phrase, a kind of title, a title's last word, and pieces beside."""
ALIKE = 20
"""Passages that count as being on the same subject."""


class TargetEncoder:
    """Three tables of [passage, key]: its words, the cues that it was offered, and those that were right.

    Keys are 32-bit hashes, so the state holds no text.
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
    def of(cls, sheets: Sequence[FeatureMatrix], labels: Sequence[Array]) -> "TargetEncoder":
        words, offered, right = [], [], []
        for sheet, label in zip(sheets, labels, strict=True):
            words.append(_words(sheet))
            cues, which = np.unique(_cues(sheet), return_inverse=True)
            # A passage has one vote, however often it repeats itself.
            share = np.bincount(which.ravel(), np.repeat(label, len(CUES))) / np.bincount(which.ravel())
            offered.append((cues, np.ones(len(cues))))
            right.append((cues[share > 0], share[share > 0]))
        state = {"passages": np.array([len(sheets)])}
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

    def columns(self, sheet: FeatureMatrix, hidden: slice = slice(0)) -> dict[str, Array]:
        """`hidden` passages are not consulted: those around a training passage give its answers away."""
        keys, counts = _words(sheet)
        places = _places(self.state["words_keys"], keys)
        likeness = self._words[:, places] @ (counts * self._rarity[places] ** 2) / self._lengths
        weights = np.ones((2, len(likeness)), np.float32)
        weights[0, hidden] = likeness[hidden] = 0
        weights[1] = (likeness / max(np.sort(likeness)[-ALIKE:].mean(), 1e-9)).clip(0, 1.5) ** 4
        places, which = np.unique(
            _places(self.state["offered_keys"], _cues(sheet).ravel()), return_inverse=True
        )
        offered, right = (
            (weights @ table[:, places])[:, which].reshape(2, -1, len(CUES))
            for table in (self._offered, self._right)
        )
        columns = {}
        for at, cue in enumerate(CUES):
            columns[f"{cue}_offered"] = np.log1p(offered[0, :, at])
            columns[f"{cue}_right"] = np.log1p(right[0, :, at])
            columns[f"{cue}_rate"], columns[f"{cue}_alike"] = (right[..., at] + 0.05) / (
                offered[..., at] + 0.5
            )
        return columns


def _cues(sheet: FeatureMatrix) -> Array:
    """[row, cue]"""
    keys: list[str] = []
    for candidate, wording, owner in zip(
        sheet.candidates, sheet.wordings, sheet.owners.tolist(), strict=True
    ):
        # A title outlasts an id, which changes when the entity gets a mid.
        entity, kind = candidate.profile.entity.title or candidate.profile.entity.id, wording.kind
        before, after = sheet.beside[owner]
        keys += (
            f"e{entity}",
            f"p{entity}\t{sheet.passage.mentions[owner].phrase}",
            f"k{kind}",
            f"l{kind.split()[-2:] if kind.endswith('_') else kind.rpartition(' ')[2]}",
            f"<{kind}\t{before}",
            f">{kind}\t{after}",
            f"[{entity}\t{before}",
            f"]{entity}\t{after}",
        )
    return _hashes(keys).reshape(-1, len(CUES))


def _words(sheet: FeatureMatrix) -> tuple[Array, Array]:
    words = [word for word in sheet.words if not word.isdigit()]
    return _hashes(words), 1 + np.log(np.array([sheet.words[word] for word in words], np.float32))


def _hashes(keys: Iterable[str]) -> Array:
    return np.array([zlib.crc32(key.encode(errors="replace")) for key in keys], np.uint32)


def _places(known: Array, keys: Array) -> Any:
    places = np.searchsorted(known, keys)
    inside = np.flatnonzero(places < len(known))
    places[inside[known[places[inside]] != keys[inside]]] = len(known)
    return places
