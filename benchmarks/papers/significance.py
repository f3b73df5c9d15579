"""Tests whether two systems differ by more than chance, on the same cases."""

from scipy.stats import binomtest

from sensegraph.core.vectors import Array


def mcnemar(hits: Array, others: Array) -> float:
    """Returns the p-value of McNemar's exact test, which counts the cases that just one system has right."""
    wins, losses = int((hits & ~others).sum()), int((others & ~hits).sum())
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0
