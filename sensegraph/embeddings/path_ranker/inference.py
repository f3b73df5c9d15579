"""Applies a trained path ranker in NumPy, since PyTorch takes seconds to import.

It computes what `Ranker` in `model.py` does, and a test compares the two.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from sensegraph.core.disk_array import AnyArray, Array, slices
from sensegraph.core.records import Blank
from sensegraph.core.storage import IN_MEMORY, InMemory, Storage
from sensegraph.core.vectors import unit, unpack_keys
from sensegraph.embeddings.path_ranker import lexical_features
from sensegraph.embeddings.path_ranker.centred_table import CentredTable
from sensegraph.embeddings.path_ranker.features import WEIGHTS, BlankFeatures
from sensegraph.text import english, patterns

TABLES = "entity", "entity_names"
"""The arrays of a run that have a vector for each entity. Only a pretrained encoder gives the second."""
HALF_FAMILIAR, MOST_FAMILIAR = 300, 0.95
"""The number of lexical features at which a ranker's breadth is a half, and the familiarity of a text whose
words it all knows.
"""


def linear(state: Mapping[str, Array], layer: str, inputs: Array) -> Array:
    """Applies the `nn.Linear` whose parameters a state holds under this name."""
    outputs: Array = inputs @ state[f"{layer}.weight"].T + state[f"{layer}.bias"]
    return outputs


def centred_tables(state: Mapping[str, AnyArray], storage: Storage = IN_MEMORY) -> dict[str, AnyArray]:
    """Returns what a `CentredTable` needs for each of the state's `TABLES`."""
    packed = (CentredTable.pack(name, state[name], storage) for name in TABLES if name in state)
    return {name: array for arrays in packed for name, array in arrays.items()}


class RankerInference:
    """Scores entities with a run's state and its `centred_tables`. `facts` has each one's number of facts."""

    def __init__(self, state: Mapping[str, AnyArray], facts: Array) -> None:
        self._state, self._facts = (small := InMemory(state)), facts
        self._vocabulary = {name: row for row, name in enumerate(unpack_keys(small["ranker_vocabulary"]))}
        self._entities, self._relations = CentredTable("entity", state), unit(small["relation"])
        self._names = CentredTable("entity_names", state) if "entity_names" in state else None

    def __call__(self, cases: Sequence[BlankFeatures], encoded: Array) -> tuple[Array, Array]:
        """Returns the scores as [case, entity], and the scores of all the cases' paths, concatenated."""
        known = np.array([case.blank.known for case in cases])
        asked = [int(patterns.is_question(case.blank.pattern)) for case in cases]
        own = self._entities.take(known)
        query = self._query(cases, encoded, own)
        scalars = 5 * self._state["ranker.weights"][asked] + 0.6 * self._layer("gate", query)
        weight = dict(zip(WEIGHTS, np.hsplit(scalars, np.cumsum(list(WEIGHTS.values()))[:-1]), strict=True))
        like_known, like_named, popular, named_as_text, named_as_known = np.hsplit(weight["entity"], 5)

        named = np.stack(
            [self._entities.take(case.named).sum(axis=0) / max(len(case.named), 1) ** 0.5 for case in cases]
        )
        wanted = self._layer("kind", query) + 5 * like_known * own + 3 * like_named * named
        scores = np.empty((len(cases), len(self._facts)), np.float32)
        for part in slices(len(self._facts), 4 * len(cases)):
            scores[:, part] = popular * np.log1p(self._facts[part], dtype=np.float32)
        self._entities.add_products(scores, wanted)
        if (names := self._names) is not None:
            names.add_products(scores, 3 * (named_as_text * encoded + named_as_known * names.take(known)))

        fit, fanout = (
            self._fit(cases, query, encoded, weight),
            np.pad(weight["fanout"] - 0.5, [(0, 0), (0, 1)]),
        )
        path_scores = []
        for at, case in enumerate(cases):
            roles, relations, reached, log_fanout = case.paths
            path_scores.append((fit[at, roles, relations] + log_fanout * fanout[at, roles]).sum(axis=1))
            ends, which = np.unique(reached[:, 1], return_inverse=True)
            support = np.bincount(which, np.exp(np.minimum(path_scores[-1], 30)))
            scores[at, ends] += (1 + weight["paths"][at]) * np.log1p(support)
            entities, kinds = case.text_matches.T
            np.add.at(scores[at], entities, case.match_strengths * weight["text_match"][at, kinds])
        scores[np.arange(len(cases)), known] = -np.inf
        return scores, np.concatenate(path_scores)

    def familiarity(self, blank: Blank) -> float:
        """Returns how much the ranker can know about a blank, from 0 to under 1.

        A ranker that has seen many wordings has learnt something of any text. One that has seen few knows
        only texts that are made of their words, and would give its usual answer to all others.
        """
        words = [word for word in patterns.words(blank.pattern) if word not in english.FUNCTION_WORDS]
        stems = map(lexical_features.stem, words)
        known = [
            any(f"{place}:{stem}" in self._vocabulary for place in ("word", "outside")) for stem in stems
        ]
        breadth = len(self._vocabulary) / (len(self._vocabulary) + HALF_FAMILIAR)
        return max(breadth**2, MOST_FAMILIAR * (sum(known) / max(len(known), 1)) ** 4)

    def _query(self, cases: Sequence[BlankFeatures], encoded: Array, known: Array) -> Array:
        """Returns a hidden vector for each blank, from its words and its pattern's and entity's vectors."""
        query = self._layer("known", known)
        sides = self._layer("pattern", encoded * (1 if self._names is None else 3)).reshape(len(cases), 2, -1)
        for at, (_, pattern, asks_subject) in enumerate(case.blank for case in cases):
            features = lexical_features.features(pattern, asks_subject)
            bag = [self._vocabulary[each] for each in features if each in self._vocabulary]
            query[at] += 3 / len(bag) ** 0.5 * self._state["ranker.words.weight"][bag].sum(axis=0)
            query[at] += sides[at, int(asks_subject)]
        return np.tanh(query, out=query)

    def _fit(
        self, cases: Sequence[BlankFeatures], query: Array, encoded: Array, weight: Mapping[str, Array]
    ) -> Array:
        """Returns each relation's score in each role, as [case, role, relation]. `ABSENT_HOP` scores zero."""
        overlap = np.tile(np.stack([case.relation_overlap for case in cases]), 2)
        fit = (
            self._layer("relation", query).reshape(len(cases), 3, -1)
            + self._layer("translation", query).reshape(len(cases), 3, -1) @ self._relations.T
            + (weight["role"] + np.array([5, 1, 1], np.float32))[..., None]
            + (1 + weight["overlap"][..., None]) * overlap[:, None]
        )
        if self._names is not None:
            likeness = np.tile(encoded @ self._state["relation_names"].astype(np.float32).T, 2)
            fit += 5 * (1 + weight["name"][..., None]) * likeness[:, None]
        return np.pad(fit, [(0, 0), (0, 1), (0, 0)])

    def _layer(self, name: str, inputs: Array) -> Array:
        return linear(self._state, f"ranker.{name}", inputs)
