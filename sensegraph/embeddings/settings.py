"""Each setting is declared once, with its default, its range and its help. The flags come from here."""

import os
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from sensegraph.errors import UsageError

MAX_DIM = 4096
"""The most that a Neo4j vector index takes."""
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_EXCHANGES = "Among several ranks: times in an epoch that they exchange what they have learnt."
_REPLAY = "In a refresh: passes over unchanged data. New data gets --epochs."


def setting(default: Any, help: str, low: float = 1, high: float = 10**6) -> Any:
    return field(default=default, metadata={"help": help, "range": (low, high)})


def choice(help: str, *choices: str) -> Any:
    """The first is the default."""
    return field(default=choices[0], metadata={"help": help, "range": (0, 0), "choices": choices})


@dataclass(frozen=True)
class Settings:
    seed: int = setting(
        0, "Random seed. With --workers 1, the same seed gives the same vectors.", 0, 2**32 - 1
    )
    workers: int = setting(min(CORES, 32), "Threads.", 1, 1024)

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            kind: type = type(declared.default)
            low, high = declared.metadata["range"]
            if kind in (bool, str):
                if not isinstance(value, kind):
                    raise UsageError(f"{declared.name} must be a {kind.__name__}, not {value!r}.")
                if value not in (choices := declared.metadata.get("choices", [value])):
                    raise UsageError(f"{declared.name} must be {' or '.join(choices)}, not {value!r}.")
            elif not (isinstance(value, Integral if kind is int else Real) and low <= float(value) <= high):
                number = "whole number" if kind is int else "number"
                raise UsageError(
                    f"{declared.name} must be a {number} from {low:,} to {high:,}, not {value!r}."
                )
            object.__setattr__(self, declared.name, kind(value))


@dataclass(frozen=True)
class LinkerSettings(Settings):
    @classmethod
    def of(cls, given: dict[str, Any]) -> "LinkerSettings":
        if unknown := sorted(given.keys() - {each.name for each in fields(cls)}):
            raise UsageError(f"linker has no setting {unknown[0]}.")
        return cls(**given)


@dataclass(frozen=True)
class VectorSettings(Settings):
    device: str = setting("cpu", "PyTorch device, such as cpu or cuda.")
    refresh_rate: float = setting(0.3, "In a refresh: the share of each learning rate to start with.", 1e-9)


@dataclass(frozen=True)
class MpmeSettings(VectorSettings):
    dim: int = setting(200, "Dimensions of a vector.", 2, MAX_DIM)
    epochs: int = setting(10, "Passes over the data.")
    replay: float = setting(0.5, _REPLAY, 0.01)
    exchanges: int = setting(4, _EXCHANGES)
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
    batched: bool = setting(False, "Train on the CPU as on a GPU, in batched PyTorch. It is slower there.")


@dataclass(frozen=True)
class TransferSettings(VectorSettings):
    dim: int = setting(200, "Dimensions of a vector.", 2, MAX_DIM)
    epochs: int = setting(12, "Passes over the data.")
    replay: float = setting(1.0, _REPLAY, 0.01)
    exchanges: int = setting(16, _EXCHANGES)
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
    encoder: str = setting("doc2vec", "Encodes patterns: doc2vec, or a sentence-transformers model's name.")
    hidden: int = setting(200, "Units in the hidden layer of f.", 1, MAX_DIM)
    network_learning_rate: float = setting(0.03, "Learning rate of f at the start.", 1e-9)
    sentence_passes: int = setting(1, "Passes over the sentences in each epoch.", 1, 1000)
    cut_short: float = setting(0.3, "Share of patterns that are cut short after their later entity.", 0, 1)
    translation_weight: float = setting(0.0, "Weight of the translation beside the paths, in an answer.", 0)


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


def settings_of(model: str, given: dict[str, Any]) -> MpmeSettings | TransferSettings:
    """What is given wins over a preset, and that over the defaults."""
    return MODELS[model](**PRESETS.get(str(given.get("preset")), {}) | given)


MODELS: dict[str, type[MpmeSettings | TransferSettings]] = {
    "mpme": MpmeSettings,
    "transfer": TransferSettings,
}
