"""The settings of MPME."""

from dataclasses import dataclass

from sensegraph.core.settings import setting
from sensegraph.embeddings.settings import EXCHANGES_HELP, REPLAY_HELP, VectorKeywords, VectorSettings

RARE_LINKS = 2
"""An entity with no more links than this is rare. A `min_links` as low as this gives it a vector."""


@dataclass(frozen=True)
class MpmeSettings(VectorSettings):
    replay: float = setting(0.5, REPLAY_HELP, 0.01)
    exchanges: int = setting(4, EXCHANGES_HELP)
    learning_rate: float = setting(0.05, "Learning rate at the start.", 1e-9)
    negatives: int = setting(5, "Negative samples in a step.", 1, 10_000)
    window: int = setting(5, "Words of context on each side.", 1, 100)
    sample: float = setting(1e-4, "Words more frequent than this are thinned out; 0 keeps all.", 0, 1)
    min_count: int = setting(5, "Occurrences that a word needs for a vector.")
    min_anchors: int = setting(3, "Anchors that a sense needs for a vector.")
    min_links: int = setting(3, "Linked entities that an entity needs for a vector.")
    link_passes: int = setting(2, "Passes over the links in each epoch.", 0, 1000)
    link_learning_rate: float = setting(0.025, "Entities' learning rate in the entity loss.", 1e-9)
    mention_learning_rate: float = setting(0.2, "Entities' learning rate in the mention loss.", 0)
    later_mentions: bool = setting(True, "Treat repeats of an anchor's phrase in its article as anchors.")
    hold_out: bool = setting(True, "Keep one article in twenty out, and train the linking ranker on those.")
    batched: bool = setting(
        False, "Train on the CPU as on a GPU, in batched PyTorch. It is slower there.", role="machine"
    )


class MpmeKeywords(VectorKeywords, total=False):
    """`MpmeSettings` as keyword arguments, for editors and type checkers."""

    replay: float
    exchanges: int
    learning_rate: float
    negatives: int
    window: int
    sample: float
    min_count: int
    min_anchors: int
    min_links: int
    link_passes: int
    link_learning_rate: float
    mention_learning_rate: float
    later_mentions: bool
    hold_out: bool
    batched: bool
