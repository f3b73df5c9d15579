"""Ranks the facts that a graph lacks by path rules, rules with a constant and vectors together."""
