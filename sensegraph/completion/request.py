"""The options that `complete` and `answer` share."""

from dataclasses import dataclass

from sensegraph.core.checks import check_fraction
from sensegraph.graph import nearest


@dataclass(frozen=True)
class Request:
    """`Graph.complete` describes the fields. One that is out of range raises UsageError."""

    k: int
    paths: bool
    min_score: float

    def __post_init__(self) -> None:
        nearest.check_k(self.k)
        check_fraction("min_score", self.min_score)
