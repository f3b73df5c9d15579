"""Checks of the arguments that several commands share."""

from numbers import Real

from sensegraph.errors import UsageError


def check_fraction(name: str, value: float) -> None:
    """Raises UsageError unless the argument of this name is a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= value <= 1:
        raise UsageError(f"{name} must be a number from 0 to 1, not {value!r}.")


def check_count(name: str, value: int, most: int) -> None:
    """Raises UsageError unless the argument of this name is a whole number from 1 to `most`."""
    if not isinstance(value, int) or not 1 <= value <= most:
        raise UsageError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}.")
