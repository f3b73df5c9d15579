"""The options that `complete` and `answer` share."""

from dataclasses import dataclass
from numbers import Real

from sensegraph.errors import UsageError
from sensegraph.graph import nearest


@dataclass(frozen=True)
class Request:
    """`Graph.complete` describes the fields. One that is out of range raises UsageError."""

    k: int
    paths: bool
    min_score: float

    def __post_init__(self) -> None:
        nearest.check_k(self.k)
        if not isinstance(self.min_score, Real) or not 0 <= self.min_score <= 1:
            raise UsageError(f"min_score must be a number from 0 to 1, not {self.min_score!r}.")
