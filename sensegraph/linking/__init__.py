"""Entity linking: finds the mentions in a text, and the entity that each one means."""

METHODS = ("ranker", "l2r", "s2c", "prior")
EXPONENT = 0.05
"""The exponent of the prior in the methods l2r and s2c. It is γ in Cao et al. 2017."""
MIN_SCORE = 0.1
"""By default, links with a lower score are not returned."""
FEWEST_HELD_OUT = 20
"""Fewer articles than this could not train the ranker, so none are held out from the vectors."""
