"""Predicts the facts that a graph lacks, and finds the stored ones that look unlikely."""

MAX_K = 200
"""The most predictions for one question. The ranker sees 255 candidates."""
MIN_SCORE = 0.5
"""The score from which `predict --write` stores a prediction, unless another is given."""
