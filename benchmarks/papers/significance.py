"""Whether two systems differ by more than chance, on the same cases."""

from scipy.stats import binomtest

from sensegraph.core.vectors import Array


def mcnemar(hits: Array, others: Array) -> float:
    """The exact test's p. Only the cases that one system has right and the other wrong count."""
    wins, losses = int((hits & ~others).sum()), int((others & ~hits).sum())
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0
