"""Starts TRANSFER from the live run, and turns the result onto that run's space."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from sensegraph.core import fingerprints
from sensegraph.core.vectors import Array, State
from sensegraph.embeddings import warm_start
from sensegraph.embeddings.transfer.state import LAST_LAYER
from sensegraph.embeddings.warm_start import LiveRun

MOST_PROBES, FEWEST_HELD_OUT, HELD_OUT_ONE_IN = 500, 50, 10


class WarmStart:
    """Its tables are named as in a run's state, and are changed in place."""

    def __init__(self, live: LiveRun, entities: list[str], relations: list[str], triples: Array) -> None:
        self._live, self._triples = live, triples
        forward = live.rows("relations", relations)
        inverse = np.where(forward < 0, -1, forward + len(live.state["relation"]) // 2)
        self._rows = {
            "entity": live.rows("entities", entities),
            "relation": np.concatenate([forward, inverse]),
        }
        heads, names, tails = triples.T
        prints = fingerprints.of_keys(entities)
        self._prints = fingerprints.joined(
            prints[heads], fingerprints.of_keys(relations)[names], prints[tails]
        )
        self._placed = (self._rows["entity"][[heads, tails]] >= 0).all(axis=0) & (forward[names] >= 0)
        self.new: Array = (
            ~self._placed
            | live.lacks("facts", self._prints)
            | np.isin(self._prints, live.state.get("withheld_facts", self._prints[:0]))
        )
        """For each triple, whether the live run never trained on it."""

    def probes(self) -> tuple[Array, State]:
        """The triples to leave out of training, and for the state those that the gate is to score.

        Only new facts are unknown to both runs. Where there are too few, facts that both know stand in.
        """
        unseen = np.flatnonzero(self._live.lacks("facts", self._prints) & self._placed)
        count = min(len(unseen) // HELD_OUT_ONE_IN, MOST_PROBES)
        held_out = count >= FEWEST_HELD_OUT
        pool = unseen if held_out else np.flatnonzero(~self.new)
        chosen = pool[np.argsort(self._prints[pool])[: count if held_out else MOST_PROBES]]
        withheld = chosen if held_out else chosen[:0]
        return withheld, {"probes": self._triples[chosen], "withheld_facts": self._prints[withheld]}

    def start(self, tables: Mapping[str, Array], examples: Array) -> None:
        """A new entity starts at the mean of h + r over its `examples` whose h and r are known."""
        for name, table in tables.items():
            if (old := self._live.state.get(name)) is None:
                continue
            if (rows := self._rows.get(name.removesuffix("_adagrad"))) is None:
                table[:] = old
            else:
                warm_start.carry(table, old, rows)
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
        """Entities, relations and the last layer of f, which leaves every energy as it is."""
        turn = warm_start.rotation(
            warm_start.matched(tables[name], self._live.state[name], rows)
            for name, rows in self._rows.items()
        )
        for name in ("entity", "relation", *LAST_LAYER):
            # Adagrad's sums are variances along the axes.
            for key, matrix in ((name, turn), (f"{name}_adagrad", turn**2)):
                if key in tables:
                    table = tables[key].T if name.endswith("weight") else tables[key]
                    table[:] = table @ matrix

    def settle(self, tables: Mapping[str, Array]) -> None:
        """Puts back the entities and relations that barely moved, so that they need no writing."""
        for name, rows in self._rows.items():
            old = self._live.state[name]
            warm_start.carry(tables[name], old, warm_start.barely_moved(tables[name], old, rows))
