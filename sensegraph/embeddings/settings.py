"""Each setting is declared once, with its default, its range and its help. The flags come from here."""

import os
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from sensegraph.errors import UsageError

MAX_DIM = 4096
"""The most that a Neo4j vector index takes."""
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def setting(default: Any, help: str, low: float = 1, high: float = 10**6) -> Any:
    return field(default=default, metadata={"help": help, "range": (low, high)})


@dataclass(frozen=True)
class Settings:
    seed: int = setting(
        0, "Random seed. With --workers 1, the same seed gives the same vectors.", 0, 2**32 - 1
    )
    workers: int = setting(min(CORES, 32), "Threads.", 1, 1024)
    device: str = setting("cpu", "PyTorch device, such as cpu or cuda. MPME runs on the CPU only.")

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            kind: type = type(declared.default)
            low, high = declared.metadata["range"]
            if kind in (bool, str):
                if not isinstance(value, kind):
                    raise UsageError(f"{declared.name} must be a {kind.__name__}, not {value!r}.")
            elif not (isinstance(value, Integral if kind is int else Real) and low <= float(value) <= high):
                number = "whole number" if kind is int else "number"
                raise UsageError(
                    f"{declared.name} must be a {number} from {low:,} to {high:,}, not {value!r}."
                )
            object.__setattr__(self, declared.name, kind(value))


@dataclass(frozen=True)
class MpmeSettings(Settings):
    dim: int = setting(200, "Dimensions of a vector.", 2, MAX_DIM)
    epochs: int = setting(10, "Passes over the data.")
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.device != "cpu":
            raise UsageError("MPME runs on the CPU only. Give the device to `train transfer` alone.")


@dataclass(frozen=True)
class TransferSettings(Settings):
    dim: int = setting(200, "Dimensions of a vector.", 2, MAX_DIM)
    epochs: int = setting(12, "Passes over the data.")
    learning_rate: float = setting(0.2, "Learning rate at the start.", 1e-9)
    negatives: int = setting(256, "Negative samples in a step.", 1, 10_000)
    batch_size: int = setting(1024, "Triples in a step, at most.", 1, 65_536)
    regularisation: float = setting(0.01, "Weight of the penalty on long entity vectors.", 0)


MODELS: dict[str, type[MpmeSettings | TransferSettings]] = {
    "mpme": MpmeSettings,
    "transfer": TransferSettings,
}
