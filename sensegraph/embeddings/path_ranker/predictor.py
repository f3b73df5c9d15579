"""Fills blanks with a stored run, and the facts that the graph holds now."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import torch
from torch import nn

from sensegraph.core import keys
from sensegraph.core.records import Blank, Edges, Known, Route
from sensegraph.core.scoring import energy_matrix, half_square
from sensegraph.core.vectors import Array, unpack_keys
from sensegraph.embeddings.path_ranker.features import ABSENT_HOP, KnowledgeGraph, Paths, relation_rows
from sensegraph.embeddings.path_ranker.model import Ranker, Tables
from sensegraph.embeddings.pattern_encoders import Encoder
from sensegraph.text import patterns


class Predictor:
    """Scores entities for blanks. It covers the graph's entities that the run has a vector for, by any key.

    `rows` maps an entity's id to its column in the scores, and `offered` says which may be an answer.
    `trained_pairs` has the pairs of entities that occur together in a training sentence.
    """

    def __init__(
        self,
        state: Mapping[str, Array],
        entities: Iterable[Known],
        edges: Callable[[Sequence[str]], list[Edges]],
        encoder: Encoder,
        network: nn.Module,
        translation_weight: float,
    ) -> None:
        """`edges` reads the facts of entities, and `network` turns an encoded pattern into a translation."""
        stored = {key: row for row, key in enumerate(unpack_keys(state["entities"]))}
        held = [(each, [stored[key] for key in _keys(each) if key in stored]) for each in entities]
        known, kept = [each for each, rows in held if rows], [rows[0] for _, rows in held if rows]
        self.rows = {each.id: row for row, each in enumerate(known)}
        now = {old: self.rows[each.id] for each, rows in held for old in rows}
        self.trained_pairs = {
            frozenset((now.get(a), now.get(b))) for a, b in state["sentence_pairs"].tolist()
        }

        relations = unpack_keys(state["relations"])
        self._relation_rows, self._edges = relation_rows(relations), edges
        self._relations = list(self._relation_rows)
        self.knowledge = KnowledgeGraph(known, relations, self._adjacent)
        self._encoder, self._network, self._translation_weight = encoder, network, translation_weight
        self._vectors = torch.from_numpy(state["entity"][kept])
        self.offered = np.array([each.kind is None for each in known])
        self._halves = half_square(self._vectors)
        names = state["entity_names"][kept] if "entity_names" in state else None
        tables = Tables(
            state["entity"][kept], state["relation"], self.knowledge.facts, names, state.get("relation_names")
        )
        with torch.random.fork_rng([]):
            self._ranker = restored(
                Ranker(tables, unpack_keys(state["ranker_vocabulary"]), encoder.dim), state, "ranker"
            )

    def understands(self, pattern: str) -> bool:
        """Says whether the encoder knows any of the pattern's words, or a relation's id holds one."""
        words = patterns.words(pattern)
        return any(self._encoder.knows(word) or self.knowledge.spells_a_relation(word) for word in words)

    @torch.no_grad()
    def scores(self, blanks: Sequence[Blank], paths: Sequence[Paths] | None) -> tuple[Array, Array]:
        """Returns log-probabilities as [blank, entity], and the score of each path.

        Without paths, entities are ranked by the translation alone.
        """
        encoded = torch.from_numpy(self._encoder([blank.pattern for blank in blanks]))
        known = torch.tensor([blank.known for blank in blanks])
        signs = torch.tensor([[-1.0 if blank.asks_subject else 1.0] for blank in blanks])
        points = self._vectors[known] + signs * self._network(encoded)
        scores, path_scores = -energy_matrix(points, self._vectors, self._halves), torch.empty(0)
        if paths is not None:
            ranked, path_scores = self._ranker(
                list(map(self.knowledge.blank_features, blanks, paths)), encoded
            )
            scores = ranked + self._translation_weight * scores
        if self.offered.sum() > 1:
            scores = scores.masked_fill(torch.from_numpy(~self.offered), -torch.inf)
        return scores.scatter(1, known[:, None], -torch.inf).log_softmax(dim=1).numpy(), path_scores.numpy()

    def reason(self, known: int, entity: int, paths: Paths, path_scores: Array) -> Route | None:
        """Returns the best-scoring path to the entity, or None if no path leads there."""
        if not len(leading := np.flatnonzero(paths.entities[:, 1] == entity)):
            return None
        best = leading[np.argmax(path_scores[leading])]
        hops = paths.roles[best] != ABSENT_HOP
        return Route(
            [self._relations[row] for row in paths.relations[best, hops]],
            [self.knowledge.entities[row].id for row in (known, *paths.entities[best, hops])],
        )

    def _adjacent(self, rows: Sequence[int]) -> list[Array]:
        """Reads the entities' facts as `Adjacent` describes, without those that the run has no rows for."""
        found = []
        for relations, others in (
            self._edges([self.knowledge.entities[row].id for row in rows]) if rows else ()
        ):
            numbered = np.array(
                [
                    [self._relation_rows.get(each, -1) for each in relations],
                    [self.rows.get(id, -1) for id in others],
                ],
                np.int64,
            )
            numbered = numbered[:, numbered.min(axis=0) >= 0]
            found.append(numbered.T[np.lexsort(numbered[::-1])])
        return found


def _keys(entity: Known) -> list[str]:
    """Returns every key under which an earlier run may have stored the entity."""
    titles = filter(None, [entity.title, *entity.redirects])
    return [entity.id, *entity.identifiers, *map(keys.of_title, titles)]


def restored(module: nn.Module, state: Mapping[str, Array], prefix: str) -> nn.Module:
    """Loads the parameters that a state holds under this prefix into the module, ready for inference."""
    module.load_state_dict({name: torch.tensor(state[f"{prefix}.{name}"]) for name in module.state_dict()})
    return module.eval()
