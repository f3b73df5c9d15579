"""The gate: decides from a model's own scores whether a new run is clearly worse than the live one."""

from collections.abc import Mapping
from typing import Any

from sensegraph.embeddings.spec import GateScores

TOLERANCE, STANDARD_ERRORS = 0.1, 3
"""A run is clearly worse if it loses more than this share of the live run's score, and also more than this
many standard errors."""


def checks(scores: Mapping[str, GateScores]) -> dict[str, dict[str, Any]]:
    """Returns the `gate` section of a run's report. A space with fewer than two cases is left out."""
    return {space: _check(each) for space, each in scores.items() if len(each.live) >= 2}


def _check(scores: GateScores) -> dict[str, Any]:
    live, new, held_out = scores
    loss = live - new
    worse = loss.mean() > max(TOLERANCE * live.mean(), STANDARD_ERRORS * loss.std(ddof=1) / len(loss) ** 0.5)
    means = {"live": round(float(live.mean()), 4), "new": round(float(new.mean()), 4)}
    return {**means, "cases": len(live), "held_out": held_out, "passed": not worse}
