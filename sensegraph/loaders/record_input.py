"""The base of inputs whose readers need options of their own, such as which column holds the key."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from sensegraph.core.records import Record
from sensegraph.loaders.outcomes import Input


@dataclass
class NamedOrigin:
    """The origin of an input that is not one file."""

    shown: str
    """What messages call it."""
    name: str
    """Its source, unless the user names another."""
    size: int = 0

    def __str__(self) -> str:
        return self.shown


class RecordInput(Input, ABC):
    """An input that makes its own records."""

    types: tuple[type[Record], ...]
    """The types of record that it can hold, which are those that `--replace` removes."""

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """Yields the records. Nothing is read before the first is asked for."""

    def follow(self, inner: Input) -> None:
        """Makes this input's report include what the reader of one of its files leaves out or warns of."""
        inner.left_out, inner.warnings, self.unit = self.left_out, self.warnings, inner.unit
