"""The settings of TRANSFER."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from sensegraph.core.settings import choice, setting
from sensegraph.embeddings.settings import (
    EPOCHS_HELP,
    EXCHANGES_HELP,
    MAX_DIM,
    REPLAY_HELP,
    VectorKeywords,
    VectorSettings,
)

PRESETS: dict[str, dict[str, Any]] = {
    # The paper gives no rates and no number of epochs. These gave the best mean rank on validation sentences.
    "paper": {
        "dim": 50,
        "loss": "margin",
        "margin": 1,
        "optimiser": "sgd",
        "normalise": True,
        "knowledge_weight": 0.45,
        "path_weight": 0.15,
        "encoder": "doc2vec",
        "sentence_passes": 1,
        "cut_short": 0,
        "learning_rate": 0.1,
        "network_learning_rate": 0.0001,
        "epochs": 25,
    }
}


@dataclass(frozen=True)
class TransferSettings(VectorSettings):
    presets = PRESETS
    task: ClassVar[str] = "transfer"
    """What progress lines and errors call the training."""

    epochs: int = setting(12, EPOCHS_HELP)
    replay: float = setting(1.0, REPLAY_HELP, 0.01)
    exchanges: int = setting(16, EXCHANGES_HELP)
    learning_rate: float = setting(0.2, "Learning rate at the start.", 1e-9)
    negatives: int = setting(256, "Negative samples in a step.", 1, 10_000)
    batch_size: int = setting(1024, "Triples in a step, at most.", 1, 65_536)
    regularisation: float = setting(0.01, "Weight of the penalty on long entity vectors.", 0)
    preset: str = choice("Settings to start from, in place of the defaults.", "default", "paper")
    loss: str = choice("How true examples are set against corrupted ones.", "softmax", "margin")
    margin: float = setting(1.0, "The margin of the margin loss.", 0)
    optimiser: str = choice("How the loss is descended.", "adagrad", "sgd")
    normalise: bool = setting(False, "Bring entities and relations to length 1 after each step.")
    knowledge_weight: float = setting(15.0, "Weight of the knowledge loss.", 0)
    sentence_weight: float = setting(1.0, "Weight of the sentence loss.", 0)
    path_weight: float = setting(0.15, "Weight of the path loss.", 0)
    encoder: str = setting(
        "doc2vec", "Encodes patterns: doc2vec, or a sentence-transformers model's name.", role="shape"
    )
    hidden: int = setting(200, "Units in the hidden layer of f.", 1, MAX_DIM, role="shape")
    network_learning_rate: float = setting(0.03, "Learning rate of f at the start.", 1e-9)
    sentence_passes: int = setting(1, "Passes over the sentences in each epoch.", 1, 1000)
    cut_short: float = setting(0.3, "Share of patterns that are cut short after their later entity.", 0, 1)
    translation_weight: float = setting(0.0, "Weight of the translation beside the paths, in an answer.", 0)


def has_kernel(settings: TransferSettings) -> bool:
    """Says whether the settings ask for the loss and the optimiser that the kernel implements."""
    return settings.loss == "softmax" and settings.optimiser == "adagrad" and not settings.normalise


class TransferKeywords(VectorKeywords, total=False):
    """`TransferSettings` as keyword arguments, for editors and type checkers."""

    replay: float
    exchanges: int
    learning_rate: float
    negatives: int
    batch_size: int
    regularisation: float
    preset: Literal["default", "paper"]
    loss: Literal["softmax", "margin"]
    margin: float
    optimiser: Literal["adagrad", "sgd"]
    normalise: bool
    knowledge_weight: float
    sentence_weight: float
    path_weight: float
    encoder: str
    hidden: int
    network_learning_rate: float
    sentence_passes: int
    cut_short: float
    translation_weight: float
