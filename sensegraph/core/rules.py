"""A rule that predicts facts, with how often it held."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from sensegraph.captions import BACKWARD, atom

SMOOTHING = 5
"""A confidence is hits / (predictions + this), so that a rule that was seldom tried is not trusted."""


class Rule(NamedTuple):
    """Concludes `relation(X, Y)`, from a path between X and Y or from one edge to a constant."""

    relation: str
    predicts: Literal["tail", "head"]
    """The end that the rule finds, given the other. It was counted for the entities at that other end."""
    body: list[str]
    """The relations from X to Y, as in a `Route`. In a rule with a constant, the one from the given end."""
    constant: str | None
    """The id of the entity that the body of a rule with a constant leads to."""
    answer: str | None
    """The id of the entity that a rule with a constant predicts."""
    hits: int
    predictions: int

    @property
    def confidence(self) -> float:
        return self.hits / (self.predictions + SMOOTHING)

    def text(self, names: Mapping[str, str]) -> str:
        """Writes the rule, as in `nationality(X, Germany) ← born in(X, Ulm)`, with these names for ids."""
        if self.constant is None or self.answer is None:
            variables = ["X", *"AB"[: len(self.body) - 1], "Y"]
            body = ", ".join(map(atom, self.body, variables, variables[1:]))
            return f"{atom(self.relation, 'X', 'Y')} ← {body}"
        given, mark = ("X", "") if self.predicts == "tail" else ("Y", BACKWARD)
        conclusion = atom(mark + self.relation, given, names.get(self.answer, self.answer))
        return f"{conclusion} ← {atom(self.body[0], given, names.get(self.constant, self.constant))}"
