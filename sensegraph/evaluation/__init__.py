"""Scores vectors against evaluation sets."""

TASKS = ("relatedness", "analogy", "triples", "completion", "answers")
