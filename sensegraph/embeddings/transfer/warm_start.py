"""Starts TRANSFER from the live run's vectors, and rotates the result onto that run's space."""

from collections.abc import Mapping

import numpy as np

from sensegraph.core import fingerprints
from sensegraph.core.vectors import Array, State
from sensegraph.embeddings import warm_start
from sensegraph.embeddings.transfer.state import LAST_LAYER
from sensegraph.embeddings.warm_start import LiveRun

MOST_PROBES, FEWEST_HELD_OUT, HELD_OUT_ONE_IN = 500, 50, 10


class WarmStart:
    """Matches the new entities, relations and triples with those of the live run.

    Its methods take tables under the names that they have in a run's state, and change them in place.
    """

    def __init__(self, live: LiveRun, entities: list[str], relations: list[str], triples: Array) -> None:
        self._live, self._triples = live, triples
        forward = live.rows("relations", relations)
        inverse = np.where(forward < 0, -1, forward + len(live.state["relation"]) // 2)
        self._rows = {
            "entity": live.rows("entities", entities),
            "relation": np.concatenate([forward, inverse]),
        }
        heads, names, tails = triples.T
        hashes = fingerprints.of_keys(entities)
        self._hashes = fingerprints.joined(
            hashes[heads], fingerprints.of_keys(relations)[names], hashes[tails]
        )
        self._has_vectors = (self._rows["entity"][[heads, tails]] >= 0).all(axis=0) & (forward[names] >= 0)
        self.new: Array = (
            ~self._has_vectors
            | live.lacks("facts", self._hashes)
            | np.isin(self._hashes, live.state.get("withheld_facts", self._hashes[:0]))
        )
        """For each triple, whether the live run never trained on it."""

    def probes(self) -> tuple[Array, State]:
        """Chooses the facts that the gate will score.

        Returns the indices of the triples to leave out of training, and the arrays to add to the state. Only
        new facts can be unknown to both runs. If there are too few of those, facts that both runs are trained
        on are scored instead, and none is left out.
        """
        unseen = np.flatnonzero(self._live.lacks("facts", self._hashes) & self._has_vectors)
        count = min(len(unseen) // HELD_OUT_ONE_IN, MOST_PROBES)
        held_out = count >= FEWEST_HELD_OUT
        pool = unseen if held_out else np.flatnonzero(~self.new)
        chosen = pool[np.argsort(self._hashes[pool])[: count if held_out else MOST_PROBES]]
        withheld = chosen if held_out else chosen[:0]
        return withheld, {"probes": self._triples[chosen], "withheld_facts": self._hashes[withheld]}

    def start(self, tables: Mapping[str, Array], examples: Array) -> None:
        """Copies the live run's parameters into the tables.

        A new entity starts at the mean of h + r, over the `examples` that lead to it from a known h and r.
        """
        from scipy import sparse

        for name, table in tables.items():
            if (old := self._live.state.get(name)) is None:
                continue
            if (rows := self._rows.get(name.removesuffix("_adagrad"))) is None:
                table[:] = old
            else:
                warm_start.copy_rows(table, old, rows)
        known = self._rows["entity"] >= 0
        usable = (
            known[examples[:, 0]] & (self._rows["relation"][examples[:, 1]] >= 0) & ~known[examples[:, 2]]
        )
        heads, relations, tails = examples[usable].T
        shares = (1 / np.bincount(tails)[tails]).astype(np.float32)
        for name, rows in (("entity", heads), ("relation", relations)):
            weights = sparse.csr_array((shares, (tails, rows)), (len(known), len(tables[name])))
            tables["entity"][~known] += weights[np.flatnonzero(~known)] @ tables[name]

    def rotate(self, tables: Mapping[str, Array]) -> None:
        """Rotates the entities, the relations and f's last layer onto the live run. No energy changes."""
        orthogonal = warm_start.rotation(
            warm_start.shared_rows(tables[name], self._live.state[name], rows)
            for name, rows in self._rows.items()
        )
        for name in ("entity", "relation", *LAST_LAYER):
            # Adagrad's sums are variances along the axes, so they are mixed by the squared entries.
            for key, matrix in ((name, orthogonal), (f"{name}_adagrad", orthogonal**2)):
                if key in tables:
                    table = tables[key].T if name.endswith("weight") else tables[key]
                    table[:] = table @ matrix

    def revert_small_moves(self, tables: Mapping[str, Array]) -> None:
        """Gives the live run's values back to the vectors that barely moved, so that they need no writing."""
        for name, rows in self._rows.items():
            old = self._live.state[name]
            warm_start.copy_rows(tables[name], old, warm_start.barely_moved(tables[name], old, rows))
