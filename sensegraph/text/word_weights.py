"""Weighs words for the mean of their vectors, by their smooth inverse frequency (Arora et al. 2017)."""

from sensegraph.core.disk_array import Array

COMMON_WORD = 1.4e-4
"""A word with this share of all tokens weighs half as much as a rare one."""


def by_rarity(counts: Array, tokens: float) -> Array:
    """Returns the weight of each word, given its count in a corpus of so many tokens."""
    common = max(COMMON_WORD * tokens, 1)
    weights: Array = common / (common + counts)
    return weights
