"""Finds the phrases of texts that the graph has as anchors, with the counts of their link probability."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sensegraph.graph.alias_table import AliasTable
from sensegraph.text import phrases
from sensegraph.text.casing import CAPITALISED, CASES, LOWER


class Counts(NamedTuple):
    """How many articles link a mention and how many contain it, for each letter case of its first token."""

    linked: list[int]
    found: list[int]

    @classmethod
    def joined(cls, rows: Sequence[list[int]]) -> "Counts":
        """Returns a phrase's counts, given those that are stored for each of its typographies.

        Each typography is linked on its own, but is found wherever any of them occurs.
        """
        if len(rows) == 1:
            return cls(rows[0][: len(CASES)], rows[0][len(CASES) :])
        table = np.array(rows)
        linked, found = table[:, : len(CASES)].sum(axis=0), table[:, len(CASES) :].max(axis=0)
        return cls(linked.tolist(), np.maximum(linked, found).tolist())

    def is_common(self) -> bool:
        """Returns whether the phrase is often written in lower case, as a common word is."""
        return self.found[LOWER] > self.found[CAPITALISED] / 2

    def capital_share(self) -> float:
        """Returns the share of its uses that begin with a capital. It is less if there are few uses."""
        return (sum(self.found) - self.found[LOWER]) / (sum(self.found) + 0.5)


def look_up(alias_table: AliasTable, written: Iterable[str]) -> Mapping[str, Counts | None]:
    """Returns the counts of the phrases that are mentions, and None for those that only begin one."""
    texts = {phrase: phrases.mention_texts(phrase, alias_table.language) for phrase in written}
    stored, found = alias_table.phrases(chain.from_iterable(texts.values())), {}
    for phrase, its_texts in texts.items():
        if not stored.keys().isdisjoint(its_texts):
            rows = [row for text in its_texts if (row := stored.get(text))]
            found[phrase] = Counts.joined(rows) if rows else None
    return found
