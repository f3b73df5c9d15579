"""Scores word analogies by word2vec's 3CosAdd method."""

from collections.abc import Sequence

import numpy as np

from sensegraph.core.vectors import SCORES_AT_ONCE, Vectors
from sensegraph.text import tokenizer


def analogy(words: Vectors, questions: Sequence[tuple[str, list[str]]]) -> dict[str, float]:
    """Returns the accuracy on the questions whose four words all have vectors, and their share of all.

    A question is its section's name and its four words. Every word but the three given ones is a candidate.
    """
    spelt = [
        (section, [word if word in words.rows else tokenizer.lower(word) for word in four])
        for section, four in questions
    ]
    covered = [(section, four) for section, four in spelt if all(word in words.rows for word in four)]
    if not covered:
        return {"coverage": 0}
    unit = words.unit()
    rows = np.array([[words.rows[word] for word in four] for _, four in covered])
    answers = []
    for chunk in np.array_split(rows, len(rows) * len(unit) // SCORES_AT_ONCE + 1):
        scores = (unit[chunk[:, 1]] - unit[chunk[:, 0]] + unit[chunk[:, 2]]) @ unit.T
        np.put_along_axis(scores, chunk[:, :3], -np.inf, axis=1)
        answers.append(scores.argmax(axis=1))
    right = np.concatenate(answers) == rows[:, 3]
    syntactic = np.array([section.startswith("gram") for section, _ in covered])
    parts = {"accuracy": right, "semantic": right[~syntactic], "syntactic": right[syntactic]}
    accuracies = {name: float(part.mean()) for name, part in parts.items() if len(part)}
    return {**accuracies, "coverage": len(covered) / len(questions)}
