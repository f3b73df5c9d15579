"""Says where in the graph each table of vectors is stored, and how its vectors are compared."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Space:
    """One vector property of one label, such as `Entity.embedding`. A model declares those that it writes."""

    model: str
    """The name of the model that writes the vectors."""
    label: Literal["Entity", "Sense", "Word", "Relation", "SENTENCE"]
    """What holds the vectors. A table's keys are entity ids for `Entity` and `Sense`, words for `Word`,
    relation ids for `Relation`, and patterns for `SENTENCE` edges.

    A `Word` node exists only for as long as it has a vector, so only one space can have that label.
    """
    property: str
    name: str | None = None
    """What users pass as `--space`. A space without a name is reached through Cypher only."""
    index: str | None = None
    """The name of its vector index, if it has one. `nearest` needs one."""
    metric: Literal["cosine", "euclidean"] = "cosine"
    ef_construction: int = 100
    """How many neighbours the index considers for each vector that it adds. Fewer build it sooner."""
    learnt_from: Literal["linked entities", "anchors", "facts"] = "facts"
    """What an entity needs for a vector. `nearest` uses this to explain why an entity has none."""
    threshold: str | None = None
    """The setting that says how much of `learnt_from` an entity needs, if there is such a setting."""
    exported_with: "Space | None" = None
    """Another table whose vectors can be compared with these, and which an export therefore includes."""

    def __post_init__(self) -> None:
        # Cypher takes no parameter for the property of an index, so this name becomes part of a query.
        if not self.property.isidentifier():
            raise ValueError(f"{self.property!r} cannot be the name of a property.")

    def __str__(self) -> str:
        """Returns the label and the property, such as `Entity.embedding`. Tables are keyed by this."""
        return f"{self.label}.{self.property}"

    def is_of_entities(self) -> bool:
        """Says whether the keys are entity ids, which change when two entities are merged."""
        return self.label in ("Entity", "Sense")
