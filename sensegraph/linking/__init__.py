"""Entity linking: text in, and the entities that it names out."""

METHODS = ("ranker", "l2r", "s2c", "prior")
EXPONENT = 0.05
"""Of the prior in l2r and s2c: the paper's γ."""
MIN_SCORE = 0.1
FEWEST_HELD_OUT = 20
"""Fewer articles could not teach the ranker, so they teach the vectors instead."""
