"""The base of all training settings.

A setting is one field of a frozen dataclass, declared with `setting` or `choice`. Its command-line flag, its
TOML key, its check and its help text all come from that declaration.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, TypedDict

from sensegraph.core.cores import available_cores
from sensegraph.errors import UsageError

CORES = available_cores()

Role = Literal["machine", "shape"]
"""How a refresh treats a setting.

A `machine` setting, such as the number of threads, is never taken over from the live run or from another
rank. A `shape` setting, such as the dimension, cannot be changed by a refresh.
"""


def setting(default: Any, help: str, low: float = 1, high: float = 10**6, role: Role | None = None) -> Any:
    """Declares a setting of the same type as its default. A number must lie from `low` to `high`."""
    return field(default=default, metadata={"help": help, "range": (low, high), "role": role})


def choice(help: str, *choices: str) -> Any:
    """Declares a setting that takes one of a few words. The first of them is the default."""
    return field(default=choices[0], metadata={"help": help, "choices": choices})


@dataclass(frozen=True)
class Settings:
    """The settings that everything trainable has. Making an instance checks every value."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """For each value of a setting called `preset`, the values that replace the defaults."""

    seed: int = setting(
        0, "Random seed. With --workers 1, the same seed gives the same vectors.", 0, 2**32 - 1
    )
    workers: int = setting(min(CORES, 32), "Threads.", 1, 1024, role="machine")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Makes settings in which a given value wins over the preset's, and that over the default."""
        return cls(**cls.with_preset(given))

    @classmethod
    def with_preset(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the given values, together with those of the preset that they name."""
        return {**cls.presets.get(str(given.get("preset")), {}), **given}

    @classmethod
    def names(cls, role: Role | None = None) -> list[str]:
        """Returns the names of all the settings, or of those with this role."""
        return [each.name for each in fields(cls) if role in (None, each.metadata.get("role"))]

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            kind: type = type(declared.default)
            if kind in (bool, str):
                if not isinstance(value, kind):
                    raise UsageError(f"{declared.name} must be a {kind.__name__}, not {value!r}.")
                if value not in (choices := declared.metadata.get("choices", [value])):
                    raise UsageError(f"{declared.name} must be {' or '.join(choices)}, not {value!r}.")
            else:
                low, high = declared.metadata["range"]
                if not (isinstance(value, Integral if kind is int else Real) and low <= float(value) <= high):
                    number = "whole number" if kind is int else "number"
                    raise UsageError(
                        f"{declared.name} must be a {number} from {low:,} to {high:,}, not {value!r}."
                    )
            object.__setattr__(self, declared.name, kind(value))


class Keywords(TypedDict, total=False):
    """`Settings` as keyword arguments.

    Editors and type checkers cannot derive keywords from a dataclass, so each class of settings has such a
    twin. A test fails when the two differ.
    """

    seed: int
    workers: int
